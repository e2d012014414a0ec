import os
import sys

import pytest

from kgmodels_worker.process import JOB_DEFAULTS
from tests.support.preloaded import Preloaded
from tests.support.processes import Program
from tests.support.servers import Postgres, Redis

# Before PyTorch loads. Tests share the cores with services, so a second thread would only spin.
os.environ.update(JOB_DEFAULTS, OMP_NUM_THREADS="1")
if sys.platform == "linux":
    Program.preloaded = Preloaded()
pytest.register_assert_rewrite("tests.support.service", "kgmodels.contract")

# These go first, so that no long file is left running alone at the end.
SLOWEST_FOLDERS = ["faults", "browser", "docs", "service"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        usual = item.get_closest_marker("usual_deployment")
        if usual and item.callspec.params["deployment"] not in usual.args:
            item.add_marker("soak")
    places = {folder: place for place, folder in enumerate(SLOWEST_FOLDERS)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def deployment(request):
    """Each deployment in turn, as a function that gives the settings of a new, empty one."""
    if request.param == "sqlite":
        return dict
    postgres, redis = request.getfixturevalue("postgres"), request.getfixturevalue("redis")
    return lambda: {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
