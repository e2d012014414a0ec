import pytest

from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.rows import claim, queue_runs
from tests.support.service import Service


@pytest.fixture
def empty_database(deployment, tmp_path):
    database = Database(Settings(**{"home": tmp_path, "database_url": None, **deployment()}))
    yield database
    database.close()


@pytest.fixture
def database(empty_database):
    schema.upgrade(empty_database)
    return empty_database


@pytest.fixture(scope="module")
def service(deployment, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), **deployment()) as service:
        yield service


@pytest.fixture
def lease(database):
    """Of a run that has just been claimed."""
    queue_runs(database, config={"seed": 0})
    return claim(database)
