"""Types over HTTP, on a model that is stored without a worker."""

import pytest
from fastapi.testclient import TestClient

import kgmodels
from kgmodels.sweeps.plan import SweepPlan
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_store.sweeps import trials
from kgmodels_store.tables import Run, Sweep
from tests.support.installing import install
from tests.support.service import ok, refusal
from tests.support.typed import typed_families

TOWN = ["ex:Town", "ex:Thing"]


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    home = tmp_path_factory.mktemp("typed")
    settings = Settings(home=home, database_url=None, broker_url=None)
    database = Database(settings)
    schema.upgrade(database)
    quick = {"dim": 8, "epochs": 1, "confidence": False, "progress": False}
    for number, among in enumerate([None, ["e80", "e81"], ["e82", "e83"]]):
        model = kgmodels.train(typed_families(), "complex", seed=number, rank_among=among, **quick)
        model.save(home / f"model{number}")
        install(database, "typed", home / f"model{number}", evaluate_on=("valid", "test"))
    with TestClient(create_app(settings), "http://localhost") as client:
        client.database = database
        yield client
    database.close()


def test_answers_keep_to_a_type_and_show_theirs(http):
    question = {"head": "e0", "relation": "r0"}
    found = ok(http.get("/predict", params=question | {"type": "town"}))["predictions"]
    assert [answer["types"] for answer in found] == [TOWN] * 8
    batch = ok(http.post("/predict/batch", json={"queries": [question], "type": "town"}))
    assert batch["predictions"] == [found]
    unknown = http.get("/predict", params=question | {"type": "towns"})
    assert "Did you mean 'Town'" in refusal(unknown, 404)


def test_a_graph_lists_its_types_and_a_discovery_records_one(http):
    types = ok(http.get("/api/datasets/typed/types"))["items"]
    assert [each["entities"] for each in types] == [91, 80, 8, 3]
    names = ok(http.get("/api/datasets/typed/names", params={"search": "e80"}))["items"]
    assert names[0]["types"] == TOWN
    assert http.post("/api/runs/1/discoveries", json={"type": "town"}).json()["type"] == "ex:Town"


def test_the_leaderboard_orders_runs_by_narrowed_ranks_of_one_side(http):
    def board(protocol, **view):
        params = {"dataset": "typed", "protocol": protocol, "side": "tail", **view}
        return ok(http.get("/api/leaderboard", params=params))

    metrics = {id: ok(http.get(f"/api/runs/{id}"))["metrics"]["valid"] for id in (1, 2, 3)}
    assert list(metrics[1]) == ["filtered", "raw", "typed"]
    figures = sorted(
        ((own["typed"]["tail"]["mrr"], id) for id, own in metrics.items()), reverse=True
    )
    assert [(entry["valid_mrr"], entry["id"]) for entry in board("typed")["items"]] == figures
    assert board("filtered")["narrowed"] == ["typed", "listed"]
    for listed in (board("listed"), board("listed", group_seeds=True)):
        assert listed["total"] == len(listed["items"]) == 2
        assert "different lists" in listed["warning"]


def test_narrowed_ranks_are_paired_only_where_they_compare(http):
    def compared(protocol):
        return ok(http.get("/api/compare", params={"run": [2, 1, 3], "protocol": protocol}))

    assert len(compared("typed")["challengers"]) == 2
    assert (len(compared("listed")["untested"]), compared("listed")["challengers"]) == (2, [])


def test_an_unknown_name_in_the_list_is_refused_at_once(http):
    asked = {"dataset": "typed", "config": {"rank_among": ["nobody"]}}
    assert "rank_among: Unknown entity" in refusal(http.post("/api/runs", json=asked), 422)


def test_a_sweep_judges_its_trials_by_the_ranks_that_they_select_by(http):
    config = {"select_protocol": "typed", "select_side": "head"}
    asked = {"dataset": "typed", "model": "complex", "config": config, "trials": 1}
    searched = asked | {"config": {}, "space": {"select_side": ["head", "tail"]}}
    assert "judged alike" in refusal(http.post("/api/sweeps", json=searched), 422)
    with http.database.write() as session:
        run = session.get(Run, 1)
        sweep = Sweep(plan=SweepPlan(model="complex", config=config), spaces={"complex": {}})
        sweep.deleted_trials, sweep.id, run.sweep_id, run.trial = {}, 1000, 1000, 1
        (trial,) = trials.read(session, sweep)
        assert trial.valid_mrr == pytest.approx(run.metrics["valid"]["typed"]["head"]["mrr"])
        session.rollback()


def test_what_needs_weights_or_text_says_so(http):
    asked = {"dataset": "typed", "config": {"fact_weights": True}}
    assert "have weights" in refusal(http.post("/api/runs", json=asked), 422)
    new = {"head": "newcomer", "relation": "r0", "description": "a person"}
    assert "text=sentence-transformers" in refusal(http.get("/predict", params=new), 422)
