"""Faults that only time reveals, on short leases."""

import signal

import psutil
import pytest

from kgmodels_store.storage import revision
from tests.support.faults import (
    BASE,
    ENDLESS,
    SmallDisk,
    assert_as_if_undisturbed,
    frozen,
    has_ended,
    job_of,
    send,
)
from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.servers import Postgres, Redis
from tests.support.service import Service, ok, refusal


def start_endless(service):
    service.upload("ring", **small_files())
    run_id = service.submit("ring", **ENDLESS)
    service.wait_until(run_id, lambda run: run["epoch"])
    return run_id


def only_job(service):
    (worker,) = until(lambda: service.get("/api/workers")["items"])
    return until(lambda: job_of(worker["pid"]))


def is_waiting(job):
    return job.cpu_percent(0.5) == 0 and job.status() == psutil.STATUS_SLEEPING


def goes_on_unharmed(service, run_id, attempt):
    reached = service.run(run_id)["epoch"]
    run = service.wait_until(
        run_id, lambda run: run["epoch"] > reached and run["attempt"] >= attempt
    )
    assert run["attempt"] == attempt, service.log(run_id)
    ok(service.http.post(f"/api/runs/{run_id}/cancel"))
    service.wait(run_id, "cancelled")
    assert_as_if_undisturbed(service, run_id)


@pytest.mark.usual_deployment("postgres")
def test_a_worker_frozen_past_its_lease_loses_the_run_and_can_change_nothing(deployment, tmp_path):
    with Service(
        tmp_path, workers=0, lease_seconds=4, checkpoint_seconds=0.1, **deployment()
    ) as service:
        sleeper = service.program("worker", "--name", "sleeper").start().process
        run_id = start_endless(service)
        stale_job = job_of(sleeper.pid)
        # Frozen outside a write: inside one, SQLite would make everybody wait for the thaw.
        with service.database.write() as session:
            revision.lock(session)
            send(signal.SIGSTOP, sleeper, stale_job)
        service.program("worker", "--name", "heir").start()
        service.wait_until(
            run_id, lambda run: run["worker"] == "heir" and run["phase"] == "training"
        )
        assert {w["name"]: w["alive"] for w in service.get("/api/workers")["items"]} == {
            "heir": True,
            "sleeper": False,
        }

        send(signal.SIGCONT, stale_job)  # Alone, so that it trains on until a write is refused.
        until(lambda: has_ended(stale_job))
        send(signal.SIGCONT, sleeper)
        until(lambda: all(worker["alive"] for worker in service.get("/api/workers")["items"]))
        goes_on_unharmed(service, run_id, attempt=2)


def test_a_job_that_hangs_is_killed_and_tried_again(tmp_path):
    with Service(tmp_path, hang_seconds=5) as service:
        run_id = start_endless(service)
        with frozen(only_job(service)):
            service.wait_until(run_id, lambda run: run["attempt"] == 2)
        assert any("hung" in line for line in service.log(run_id))


def test_runs_outlast_a_restart_of_postgresql_and_an_emptied_redis(tmp_path):
    with Postgres() as postgres, Redis() as redis:
        urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        with Service(tmp_path, checkpoint_seconds=0.1, **urls) as service:
            run_id = start_endless(service)
            job = only_job(service)
            postgres.crash()
            assert "database" in refusal(service.http.get("/healthz"), 503)
            assert "database" in refusal(service.http.get("/api/runs"), 503)
            until(lambda: is_waiting(job))
            postgres.start()

            redis.crash()
            until(lambda: any("Waiting for this to pass" in line for line in service.log(run_id)))
            assert "broker" in refusal(service.http.get("/readyz"), 503)
            unannounced = service.submit("ring", **BASE, epochs=2)
            goes_on_unharmed(service, run_id, attempt=1)
            service.wait(unannounced)  # A busy worker goes on to the next run unasked.

            until(lambda: service.server.output.count("is over") == 2)
            until(lambda: only_job(service))
            service.wait(service.submit("ring", **BASE, epochs=2))  # An idle one looks for it.
            redis.start()
            ok(service.http.get("/readyz"))


@pytest.mark.skipif(not psutil.LINUX, reason="Limits the memory of another process.")
def test_a_job_that_runs_out_of_memory_says_so(tmp_path):
    with Service(tmp_path) as service:
        service.upload("wide", **small_files(entities=900))
        job = only_job(service)
        job.rlimit(psutil.RLIMIT_AS, (job.memory_info().vms + 2**27,) * 2)
        run_id = service.submit("wide", dim=2**16)
        service.wait_until(run_id, lambda run: run["attempt"] == 2)
        assert any("ran out of memory. Lower dim" in line for line in service.log(run_id))
        too_wide = {"dataset": "wide", "model": "rescal", "config": {"dim": 2**16}}
        assert "GB. Lower" in refusal(service.http.post("/api/runs", json=too_wide), 422)


def outlasts_a_full_disk(service, fill):
    run_id = start_endless(service)
    job, large = only_job(service), small_files(entities=900)
    with fill:
        assert " is full" in refusal(service.try_upload("large", **large), 503)
        until(lambda: is_waiting(job))
    assert service.get("/api/datasets")["total"] == 1
    service.upload("large", **large)
    until(lambda: any("Waiting for this to pass" in line for line in service.log(run_id)))
    goes_on_unharmed(service, run_id, attempt=1)


def test_a_run_outlasts_a_full_disk_under_sqlite_and_its_temporary_files(tmp_path):
    disk = SmallDisk()
    service = Service(tmp_path, home=tmp_path / "disk", checkpoint_seconds=0.1)
    service.server.options["env"]["TMPDIR"] = str(tmp_path / "disk")
    service.server.command = disk.wrap(tmp_path, service.server.command)
    with service:
        outlasts_a_full_disk(service, disk.full(service.server))


def test_a_run_outlasts_a_full_disk_under_postgresql(tmp_path, redis):
    disk = SmallDisk()
    with Postgres(wrap=disk.wrap) as postgres:
        urls = {
            "database_url": postgres.new_database(location=disk.path),
            "broker_url": redis.new_database(),
        }
        with Service(tmp_path, checkpoint_seconds=0.1, **urls) as service:
            outlasts_a_full_disk(service, disk.full(postgres.program))
