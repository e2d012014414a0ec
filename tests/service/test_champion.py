"""Which run answers for a dataset, as its versions come and go."""

from contextlib import closing

import pytest
from fastapi.testclient import TestClient

import kgmodels
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.datasets import datasets
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.graphs import QUESTION, small_triples
from tests.support.installing import install
from tests.support.service import ok, refusal


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    """A saved model of each of two versions."""
    first = kgmodels.load_graph(**small_triples())
    second = kgmodels.update_graph(first, add=[("new", "next", "e0")])
    folders = [tmp_path_factory.mktemp("saved") / "model" for _ in range(2)]
    for graph, folder in zip((first, second), folders, strict=True):
        kgmodels.train(graph, "complex", dim=2, epochs=1, confidence=False, progress=False).save(
            folder
        )
    return folders


@pytest.fixture(scope="module")
def http(deployment, tmp_path_factory):
    own = {"home": tmp_path_factory.mktemp("home"), "database_url": None, "broker_url": None}
    settings = Settings(**own | deployment())
    with closing(Database(settings)) as database:
        schema.upgrade(database)
    with TestClient(create_app(settings), "http://localhost") as client:
        yield client


@pytest.fixture
def name(request):
    return request.node.originalname


@pytest.fixture
def runs(http, name, versions):
    """Two runs of version 1, and two of version 2. Of each pair the later one leads."""
    database = http.app_state["services"].database
    return [install(database, name, folder) for folder in versions for _ in range(2)]


def point(http, dataset, run, alias="champion"):
    return http.put(f"/api/datasets/{dataset}/aliases/{alias}", json={"run": run})


def source(http, **choice):
    answer = ok(http.get("/predict", params=QUESTION | choice))
    return answer["run"], answer.get("dataset_version"), answer.get("chosen_by")


def test_the_champion_holds_until_it_is_moved_to_a_run_of_any_version(http, name, runs):
    old, old_leader, new, new_leader = runs
    assert source(http, dataset=name) == (new_leader, 2, "leader")
    for run, version in ((old, 1), (new, 2), (old, 1)):
        assert ok(point(http, name, run))["dataset_version"] == version
        assert source(http, dataset=name) == (run, version, "champion")
        assert source(http, run=f"{name}:champion") == (run, version, "alias")
    assert [ok(http.get(f"/api/runs/{run}"))["aliases"] for run in (old, new)] == [["champion"], []]
    assert ok(http.get(f"/api/datasets/{name}/aliases"))["total"] == 1

    ok(http.delete(f"/api/datasets/{name}/aliases/champion"))
    assert source(http, dataset=name) == (new_leader, 2, "leader")
    assert source(http, dataset=f"{name}@1") == (old_leader, 1, "leader")


def test_a_version_answers_as_before_when_the_champion_has_left_it(http, name, runs):
    old, old_leader, new, _ = runs
    ok(point(http, name, old))
    ok(point(http, name, new))
    assert source(http, dataset=f"{name}@1") == (old, 1, "champion")
    assert "Set the alias on" in refusal(point(http, f"{name}@2", old), 409)
    ok(http.delete(f"/api/datasets/{name}@1/aliases/champion"))
    assert source(http, dataset=f"{name}@1") == (old_leader, 1, "leader")
    assert source(http, dataset=name) == (new, 2, "champion")


def test_a_former_champion_can_be_deleted_and_stays_in_the_history(http, name, runs):
    old, _, new, _ = runs
    ok(point(http, name, old))
    ok(point(http, name, new))
    ok(http.delete(f"/api/datasets/{name}@1?with_runs=true"))
    moves = ok(http.get(f"/api/datasets/{name}/aliases/champion/history"))["items"]
    assert [move["run_id"] for move in moves] == [new, old]


def test_every_kind_of_answer_says_where_it_came_from(http, name, runs):
    choice = {"run": runs[0]}
    answers = [
        http.get("/predict", params=QUESTION | choice),
        http.get("/api/nearest", params={"entity": "e0"} | choice),
        http.post("/predict/batch", json={"queries": [QUESTION]} | choice),
        http.post("/predict/score", json={"triples": [QUESTION | {"tail": "e1"}]} | choice),
    ]
    expected = choice | {"dataset": name, "dataset_version": 1, "chosen_by": "id"}
    for answer in map(ok, answers):
        assert {field: answer[field] for field in expected} == expected


def test_letter_case_does_not_make_another_alias(http, name, runs):
    assert ok(point(http, name, runs[0], "Champion"))["name"] == "champion"
    assert source(http, dataset=name)[0] == runs[0]
    ok(point(http, name, runs[1], "Staging"))
    assert ok(point(http, name, runs[2], "STAGING"))["name"] == "Staging"
    assert source(http, dataset=name, run="staging")[0] == runs[2]


def test_a_deleted_versions_number_is_never_used_again(http, name, runs):
    database, graph = http.app_state["services"].database, kgmodels.load_graph(**small_triples())
    ok(http.delete(f"/api/datasets/{name}@2?with_runs=true"))
    assert datasets.create(database, name, graph).version == 3
    for version in (1, 3):
        ok(http.delete(f"/api/datasets/{name}@{version}?with_runs=true"))
    assert datasets.create(database, name, graph).version == 4
