"""/predict answers from memory, yet sees each change that another process has committed."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import product

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import event

import kgmodels
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store import deletion, tokens
from kgmodels_store.serving import aliases
from kgmodels_store.settings import Settings
from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database
from tests.support.graphs import QUESTION, small_triples
from tests.support.installing import install
from tests.support.service import ok, refusal

RARELY = 10**5  # Seconds between periodic tasks, so that none uses the database meanwhile.


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    for prefix in "ex":
        graph = kgmodels.load_graph(**small_triples(prefix))
        model = kgmodels.train(
            graph, "complex", dim=8, epochs=1, init_scale=0.5, confidence=False, progress=False
        )
        model.save(folder / prefix)
    return folder


@pytest.fixture(scope="module")
def settings(deployment, tmp_path_factory):
    own = {"home": tmp_path_factory.mktemp("home"), "require_token": True, "lease_seconds": RARELY}
    return Settings(**{"database_url": None, "broker_url": None, **own, **deployment()})


@pytest.fixture(scope="module")
def database(settings, saved):
    """As another process has it: nothing in memory is shared with the API."""
    database = Database(settings)
    schema.upgrade(database)
    for dataset, prefix in (("ring", "e"), ("ring", "e"), ("other", "x")):
        install(database, dataset, saved / prefix)
    yield database
    database.close()


@pytest.fixture(scope="module")
def http(settings, database):
    with pytest.MonkeyPatch.context() as patch:
        for task in ("sweeps.scheduler", "team.retrainer", "team.webhooks"):
            patch.setattr(f"kgmodels_api.{task}.ROUND_SECONDS", RARELY)
        with TestClient(create_app(settings), headers=new_token(database)) as client:
            yield client


def change(database, how, *arguments, **options):
    with database.write() as session:
        return how(session, *arguments, **options)


def new_token(database):
    return {"Authorization": f"Bearer {change(database, tokens.create, 'test', can_write=False)}"}


def answering(http):
    return ok(http.get("/predict", params=QUESTION))["run"]


def connections_for_predictions(http, monkeypatch):
    """Every query takes a connection from the pool, also one that goes around SQLAlchemy."""
    services, taken = http.app_state["services"], []
    answering(http)
    event.listen(services.database.engine, "checkout", lambda *_: taken.append(1))
    with monkeypatch.context() as patch:
        patch.setattr(revision, "NOTICE_SECONDS", 3600)  # However slow this machine is.
        for number, relation in product(range(30), ("next", "kin")):
            ok(http.get("/predict", params={"head": f"e{number}", "relation": relation}))
    count, services.answers._revision = len(taken), revision.Reading()
    return count


def test_nothing_is_queried_per_request_while_nothing_changes(http, database, monkeypatch):
    assert connections_for_predictions(http, monkeypatch) <= (0 if database.file else 1)


def test_every_move_of_an_alias_is_seen_by_the_next_request(http, database):
    for run_id in (1, 2) * 3:
        change(database, aliases.point, "ring", "champion", run_id)
        assert answering(http) == run_id
    change(database, aliases.remove, "ring", "champion")


def test_a_change_is_seen_from_its_commit_on_however_long_it_took(http, database, saved):
    newest = install(database, "ring", saved / "e")
    assert answering(http) == newest
    with database.write() as session:
        deletion.delete_run(session, newest)
        assert answering(http) == newest
    assert answering(http) == 2
    refusal(http.get("/predict", params=QUESTION | {"run": newest}), 404)


def test_a_revoked_token_is_refused_by_the_next_request(http, database):
    headers = new_token(database)
    ok(http.get("/predict", params=QUESTION, headers=headers))
    change(database, lambda session: tokens.revoke(session, tokens.listing(session)[-1].id))
    refusal(http.get("/predict", params=QUESTION, headers=headers), 401)


@pytest.mark.parametrize("deployment", ["sqlite"], indirect=True)
def test_a_notice_that_is_lost_or_was_never_kept_is_put_right(http, database, monkeypatch):
    for spoil in (database.notice.unlink, lambda: database.notice.write_bytes(bytes(999))):
        change(database, aliases.point, "ring", "champion", 1)
        spoil()
        assert answering(http) == 1
        assert connections_for_predictions(http, monkeypatch) == 0
        change(database, aliases.remove, "ring", "champion")
        assert answering(http) == 2


def test_requests_at_the_same_time_get_what_each_would_get_alone(http, saved):
    model = kgmodels.load_model(saved / "e")
    questions = [{"head": f"e{n}", "relation": "kin"} for n in range(15)]
    questions += [{"tail": "e3", "relation": "next"}, {"head": "e1", "tail": "e2"}]
    questions += [{"head": "e99", "relation": "next"}]
    asked = [q | options for options in ({}, {"k": 3, "novel": True}) for q in questions]
    with ThreadPoolExecutor(len(asked)) as pool:
        responses = list(pool.map(lambda q: http.get("/predict", params=q | {"run": 1}), asked))
    for question, response in zip(asked, responses, strict=True):
        if "e99" in question.values():
            assert "Unknown entity 'e99'" in refusal(response, 404)
            continue
        alone = [
            asdict(found) | {"score": pytest.approx(found.score, abs=1e-5)}
            for found in model.predict(**question)
        ]
        assert ok(response)["predictions"] == alone


def test_parameters_are_read_and_refused_as_on_other_routes(http):
    found = ok(http.get("/predict", params=QUESTION | {"candidate": ["e4", "e5"], "k": 5}))
    assert {answer["entity"] for answer in found["predictions"]} == {"e4", "e5"}
    refused = http.get("/predict", params=QUESTION | {"k": 0, "novel": "perhaps"})
    assert (refused.status_code, set(refused.json()["fields"])) == (422, {"k", "novel"})
