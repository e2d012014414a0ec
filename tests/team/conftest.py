from contextlib import closing

import pytest
from fastapi.testclient import TestClient

import kgmodels
from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.graphs import small_triples
from tests.support.installing import install

EFFORTS = {"poor": {"epochs": 1, "learning_rate": 1e-9}, "good": {"epochs": 15}}


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    """An API in this process, with no worker. The week's test covers the other deployment."""
    home = tmp_path_factory.mktemp("home")
    settings = Settings(home=home, database_url=None, broker_url=None, require_token=False)
    with closing(Database(settings)) as database:
        schema.upgrade(database)
    with TestClient(create_app(settings), "http://localhost") as client:
        yield client


@pytest.fixture(scope="module")
def database(http):
    return http.app_state["services"].database


@pytest.fixture
def name(request):
    """Of a dataset that is the test's own."""
    return request.node.originalname


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Folders of models: a poor and a good one of the ring, and of its next version."""
    first = kgmodels.load_graph(**small_triples())
    second = grown(first)
    folders = {}
    for version, graph in enumerate((first, second), start=1):
        for quality, effort in EFFORTS.items():
            folder = folders[quality, version] = tmp_path_factory.mktemp("saved") / "model"
            settings = {"dim": 16, "confidence": False, "progress": False, **effort}
            kgmodels.train(graph, "complex", **settings).save(folder)
    return folders


@pytest.fixture
def stored(database, name, saved):
    """Stores one of those as a run of the test's dataset, and gives its id."""
    return lambda *which: install(database, name, saved[which], evaluate_on=["valid"])


def grown(graph):
    """With a new entity that shifts every number, and a new relation that valid asks about."""
    pairs = [(f"e{n}", "twin", f"e{(n + 15) % 30}") for n in range(30)]
    return kgmodels.load_graph(
        train=[*graph.named("train"), ("a", "next", "e0"), *pairs[4:]],
        valid=[*graph.named("valid"), *pairs[:4]],
        test=graph.named("test"),
    )
