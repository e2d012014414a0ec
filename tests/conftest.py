import os

import pytest

from kgmodels_worker.process import JOB_DEFAULTS
from tests.support.servers import Postgres, Redis

# Before PyTorch loads: tests share the cores with services, as a job does.
os.environ.update(JOB_DEFAULTS)
pytest.register_assert_rewrite("tests.support.service", "kgmodels.contract")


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
