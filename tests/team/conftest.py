from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database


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
