"""`kgmodels serve` with leases too long to expire: every recovery here is the quick one."""

import signal

import psutil
import pytest
from safetensors.numpy import load_file

from kgmodels_store.jobs.broker import Broker
from kgmodels_store.settings import Settings
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from tests.support.faults import (
    BASE,
    ENDLESS,
    artifacts_of,
    assert_as_if_undisturbed,
    cancel_when,
    has_ended,
    job_of,
    kill_if_saving,
    send,
)
from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.service import Service, ok, refusal


@pytest.fixture(scope="module")
def service(deployment, tmp_path_factory):
    settings = {"lease_seconds": 3600, "checkpoint_seconds": 0.01, **deployment()}
    with Service(tmp_path_factory.mktemp("interruptions"), **settings) as service:
        service.upload("ring", **small_files())
        yield service


def training(service, run_id, attempt):
    """Wait until this attempt has trained further than any before it. Return its worker's pid."""
    reached = service.run(run_id)["epoch"]
    service.wait_until(
        run_id,
        lambda run: (
            run["attempt"] == attempt and run["phase"] == "training" and run["epoch"] > reached
        ),
    )
    (worker,) = service.get("/api/workers")["items"]
    assert (worker["alive"], worker["run_id"]) == (True, run_id)
    return worker["pid"]


def cancel(service, run_id):
    ok(service.http.post(f"/api/runs/{run_id}/cancel"))
    return service.wait(run_id, "cancelled")


@pytest.mark.usual_deployment("sqlite")
def test_a_run_survives_the_death_of_each_process_in_turn(service):
    run_id = service.submit("ring", **ENDLESS)
    job = job_of(training(service, run_id, 1))
    until(lambda: artifacts_of(service, run_id, "complete"))
    until(lambda: kill_if_saving(service, job, run_id), pause=0.001)

    send(signal.SIGKILL, psutil.Process(training(service, run_id, 2)))

    training(service, run_id, 3)
    orphans = service.server.descendants()
    service.server.signal(signal.SIGKILL)
    until(lambda: all(map(has_ended, orphans)))
    service.start()

    training(service, run_id, 4)
    service.server.kill_all()
    service.start()

    training(service, run_id, 5)
    service.stop()
    service.start()

    training(service, run_id, 6)
    cancel(service, run_id)
    assert_as_if_undisturbed(service, run_id)
    log = service.log(run_id)
    assert sum("failed" in line for line in log) == 2
    assert any("Going on from the saved state" in line for line in log)
    assert not artifacts_of(service, run_id, "writing")


def test_a_cancelled_run_resumes_to_the_very_same_result_whatever_is_delivered_twice(service):
    run_id = service.submit("ring", **BASE, epochs=200)
    assert cancel_when(service, run_id, lambda run: run.epoch)["epoch"] < 200
    ok(service.http.post(f"/api/runs/{run_id}/resume"))
    broker = Broker(Settings(**service.settings))
    for _ in range(5):
        broker.wake(needs_gpu=False)
    assert service.wait(run_id)["attempt"] == 2
    assert_as_if_undisturbed(service, run_id)


@pytest.mark.usual_deployment("postgres")
def test_a_job_that_always_crashes_fails_on_its_third_attempt_and_the_queue_moves_on(service):
    doomed = service.submit("ring", **ENDLESS)
    behind = service.submit("ring", **BASE, epochs=7)
    for attempt, death in enumerate((signal.SIGKILL, signal.SIGKILL, signal.SIGSEGV), start=1):
        job = job_of(training(service, doomed, attempt))
        assert "free worker" in service.run(behind)["waiting_for"]
        send(death, job)
    run = service.wait(doomed, "failed")
    assert (run["failure"], run["attempt"]) == ("crashed", 3)
    assert "Segmentation fault" in run["error"]
    assert any("kgmodels" in line and "File" in line for line in run["log_tail"])
    assert any("memory runs out" in line for line in service.log(doomed))
    service.wait(behind)


@pytest.mark.usual_deployment("sqlite")
def test_an_extension_ends_as_one_longer_run_would(service):
    first = service.wait(service.submit("ring", **BASE, epochs=14))["id"]
    assert "14" in refusal(service.http.post(f"/api/runs/{first}/extend", json={"epochs": 14}), 422)
    with artifacts.unpacked(service.database, Slot("state", first)) as folder:
        stored = sum(array.size for array in load_file(folder / "state.safetensors").values())
    assert stored < 3.1 * service.run(first)["parameter_count"]
    in_the_way = service.submit("ring", **ENDLESS)
    longer = ok(service.http.post(f"/api/runs/{first}/extend", json={"epochs": 40}))["id"]
    assert f"Run {longer} needs" in refusal(service.http.delete(f"/api/runs/{first}"), 409)
    cancel(service, in_the_way)
    assert service.wait(longer)["extends"] == first
    assert any(f"saved state of run {first}" in line for line in service.log(longer))
    ok(service.http.delete(f"/api/runs/{first}"))
    assert_as_if_undisturbed(service, longer)
