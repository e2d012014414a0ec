"""Types over HTTP, on a model that is stored without a worker."""

import pytest
from fastapi.testclient import TestClient

import kgmodels
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.installing import install
from tests.support.service import ok, refusal
from tests.support.typed import typed_families

TOWN = ["ex:Thing", "ex:Town"]


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    home = tmp_path_factory.mktemp("typed")
    settings = Settings(home=home, database_url=None, broker_url=None)
    database = Database(settings)
    schema.upgrade(database)
    quick = {"dim": 8, "epochs": 1, "confidence": False, "progress": False}
    kgmodels.train(typed_families(), "complex", **quick).save(home / "model")
    install(database, "typed", home / "model")
    database.close()
    with TestClient(create_app(settings), "http://localhost") as client:
        yield client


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
