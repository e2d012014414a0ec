"""Many small runs on three workers, under random faults. `make soak` runs it."""

import random
import signal
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from sqlalchemy import func, select

from kgmodels.training import start_training
from kgmodels_store.jobs.broker import Broker
from kgmodels_store.runs import results
from kgmodels_store.settings import Settings
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.tables import Artifact, Standing
from tests.support.faults import (
    BASE,
    another_writer,
    assert_as_if_undisturbed,
    assert_writes_are_read_back,
    frozen,
    job_of,
    kill_if_saving,
    send,
)
from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.servers import Postgres, Redis
from tests.support.service import Service, ok

LEASE_SECONDS = 4
EPOCHS = 60


class Saboteur:
    def __init__(self, service, servers):
        self.service, self.servers, self.random = service, servers, random.Random(0)
        self.broker = Broker(Settings(**service.settings))
        # Nameless, so that a killed worker's run comes back only through its lease.
        self.workers = [service.program("worker").start() for _ in range(3)]
        self.faults = [
            self.kill_job,
            self.kill_job_while_saving,
            self.kill_worker,
            self.kill_worker_and_job,
            self.stop_worker,
            self.freeze_worker,
            self.kill_api,
            self.deliver_twice,
        ]
        if servers:
            self.faults += [self.empty_redis, self.crash_postgres]

    def victim(self):
        """A worker whose run is training at this moment, its job, and that run's id."""

        def find():
            running = self.service.get("/api/runs", status="running")["items"]
            assert running or self.service.get("/api/runs", status="queued")["total"], (
                "too few runs"
            )
            by_pid = {str(worker.process.pid): worker for worker in self.workers}
            for run in self.random.sample(running, len(running)):
                worker = by_pid.get(run["worker"].rpartition("-")[2])
                if worker and run["phase"] == "training" and (job := job_of(worker.process.pid)):
                    return worker, job, run["id"]
            return None

        return until(find)

    def kill_job(self):
        _, job, _ = self.victim()
        time.sleep(self.random.uniform(0, 0.1))
        send(signal.SIGKILL, job)

    def kill_job_while_saving(self):
        while True:
            _, job, run_id = self.victim()
            while job.is_running():
                if kill_if_saving(self.service, job, run_id):
                    return
                time.sleep(0.002)

    def kill_worker(self, death=signal.SIGKILL):
        worker, _, _ = self.victim()
        worker.signal(death)
        worker.start()

    def stop_worker(self):
        self.kill_worker(signal.SIGTERM)

    def kill_worker_and_job(self):
        worker, _, _ = self.victim()
        worker.kill_all()
        worker.start()

    def freeze_worker(self):
        worker, job, _ = self.victim()
        with frozen(worker.process, job):
            time.sleep(LEASE_SECONDS * 1.75)

    def kill_api(self):
        self.service.server.kill_all()
        self.service.start()

    def deliver_twice(self):
        for _ in range(10):
            self.broker.wake(needs_gpu=False)

    def empty_redis(self):
        self.servers["redis"].crash()
        self.servers["redis"].start()

    def crash_postgres(self):
        self.victim()
        self.servers["postgres"].crash()
        time.sleep(self.random.uniform(0, LEASE_SECONDS * 1.5))
        self.servers["postgres"].start()


def soak(service, servers, runs, faults):
    service.upload("ring", **small_files())
    with another_writer(service.database):
        ids = [
            service.run(service.submit("ring", **BASE, epochs=EPOCHS, seed=number % 5))["id"]
            for number in range(runs)
        ]
    saboteur, done = Saboteur(service, servers), Counter()

    def unfinished():
        return service.get("/api/runs", status=["queued", "running"], limit=1)["total"]

    while done.total() < faults:
        shuffled = saboteur.random.sample(saboteur.faults, len(saboteur.faults))
        for fault in shuffled[: faults - done.total()]:
            # Spread over the first four fifths of the runs, so that each fault finds work to hurt.
            until(lambda: runs - unfinished() >= 0.8 * runs * done.total() / faults, 600, pause=0.5)
            fault()
            done[fault.__name__] += 1
            with another_writer(service.database):
                assert_writes_are_read_back(service, "ring", rounds=2)
    until(lambda: not unfinished(), seconds=1200, pause=0.5)

    # A run that was hit three times has rightly failed, and must be resumable.
    failed = service.get("/api/runs", status="failed", limit=1000)["items"]
    for run in failed:
        assert "3 attempts" in run["error"]
        ok(service.http.post(f"/api/runs/{run['id']}/resume"))
        assert service.run(run["id"])["status"] != "failed"
    attempts = sum(check(service, run_id) for run_id in ids)
    assert (
        service.get("/api/runs")["total"]
        == service.get("/api/leaderboard", dataset="ring")["total"]
        == runs
    )
    assert attempts > runs
    until(lambda: not artifacts.collect(service.database))
    with service.database.read() as session:
        assert session.scalar(select(func.count()).select_from(Standing)) == 6 * runs
        assert session.scalar(select(func.count()).select_from(Artifact)) == 2 * runs + 1
    # One for the API and one for each worker's next job. The killed processes' folders are gone.
    until(lambda: sum(path.is_dir() for path in (service.folder / "tmp").iterdir()) <= 4)
    print(f"\n{runs} runs, {attempts} attempts, {len(failed)} failed and resumed; {dict(done)}")


def check(service, run_id):
    run = service.wait(run_id)
    assert service.log(run_id).count("The run has succeeded.") == 1
    assert_as_if_undisturbed(service, run_id)
    model = results.load_model(service.database, run_id)
    assert model.evaluate("test").metrics == run["metrics"]["test"]
    with artifacts.unpacked(service.database, Slot("state", run_id)) as state:
        start_training(model.graph, model.name, model.config, "cpu").load_state(state, model)
    return run["attempt"]


@pytest.mark.soak
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_every_run_ends_exactly_once(database, tmp_path):
    with ExitStack() as stack:
        servers, urls = {}, {}
        if database == "postgres":
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            servers = {"postgres": postgres, "redis": redis}
            urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        service = Service(
            tmp_path, workers=0, lease_seconds=LEASE_SECONDS, checkpoint_seconds=0.01, **urls
        )
        soak(stack.enter_context(service), servers, runs=200, faults=60)
