"""A worker's job processes, forked as on Linux or started afresh as elsewhere."""

import os
import signal
import sys
from contextlib import closing

import psutil
import pytest

from kgmodels.errors import KgmodelsError
from kgmodels_worker.process import Starter
from tests.support.faults import child_of, has_ended
from tests.support.processes import until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks its jobs.")
either_way = pytest.mark.parametrize("forks", [False, pytest.param(True, marks=linux_only)])


@pytest.fixture
def starter(tmp_path, monkeypatch):
    monkeypatch.setenv("KGMODELS_HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with closing(Starter()) as starter:
        yield starter


def ready(starter):
    job = starter.start("cpu")
    assert "complex" in job.wait_until_ready().models
    return job


def test_a_job_that_is_not_forked_gets_ready_and_stops_when_asked(starter):
    starter.forks = False
    with closing(ready(starter)) as job:
        job.ask_to_stop()
        assert job.exit_code(60) == 0


@linux_only
def test_one_server_forks_every_job_and_is_replaced_if_it_dies(starter):
    others = psutil.Process().children()
    with closing(ready(starter)) as job:
        (server,) = set(psutil.Process().children()) - set(others)
        server.terminate()  # As a service manager does, to every process.
        child_of(server.pid).terminate()
        assert job.exit_code(60) in (0, -signal.SIGTERM)

    with pytest.raises(KgmodelsError, match="there is no cuda:99"):
        starter.start("cuda:99").wait_until_ready()
    job = ready(starter)
    job.close()
    assert job.exit_code() == -signal.SIGKILL

    with closing(ready(starter)) as job:
        orphan = child_of(server.pid)
        server.kill()
        assert job.exit_code(60) == -signal.SIGKILL
        until(lambda: has_ended(orphan))
    ready(starter).close()


@either_way
def test_a_failed_import_is_the_reason_given(starter, forks, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('built for another processor')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    starter.forks = forks
    with pytest.raises(KgmodelsError, match="built for another processor"):
        starter.start("cpu").wait_until_ready()
