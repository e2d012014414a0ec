"""Ways to hurt the service's own processes, and the results that must survive them."""

import functools
import os
import signal
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
import torch
from sqlalchemy import select

from kgmodels import load_graph
from kgmodels.catalogue import find_model
from kgmodels.training import EpochReport, start_training
from kgmodels_store.tables import Artifact, Run
from kgmodels_worker.process import Starter
from tests.support.graphs import small_triples
from tests.support.processes import until
from tests.support.programs import require
from tests.support.service import ok

# Dropout and Adam, so that a resumed run needs its random streams and its optimiser back.
BASE = {
    "dim": 8,
    "batch_size": 64,
    "dropout": 0.2,
    "optimizer": "adam",
    "patience": 0,
    "validate_every": 7,
}
ENDLESS = BASE | {"epochs": 10**9}


def child_of(pid):
    return next(iter(psutil.Process(pid).children()), None)


def job_of(worker):
    """The process of a worker's job, or of its next job. On Linux a fork server stands between."""
    child = child_of(worker)
    return child_of(child.pid) if child and Starter.forks else child


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def send(number, *processes):
    for process in filter(None, processes):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def artifacts_of(service, run_id, state):
    with service.database.read() as session:
        return session.scalars(select(Artifact.id).filter_by(run_id=run_id, state=state)).all()


def kill_if_saving(service, job, run_id):
    """Kill the job if it is in the middle of storing a checkpoint, and say whether it was."""
    if not artifacts_of(service, run_id, "writing"):
        return False
    send(signal.SIGSTOP, job)
    caught = bool(artifacts_of(service, run_id, "writing"))
    send(signal.SIGKILL if caught else signal.SIGCONT, job)
    return caught


def signal_when(service, run_id, condition, number, cancel=False):
    """Signal a run's job as soon as `condition(run)` holds, before it can write anything more."""
    (worker,) = until(lambda: service.get("/api/workers")["items"])

    def caught():
        with service.database.write() as session:
            run = session.get(Run, run_id, with_for_update={"of": Run})
            assert run.status in ("queued", "running"), run.status
            if is_due := condition(run):
                run.cancel_requested = cancel
                send(number, job_of(worker["pid"]))
            return is_due

    until(caught, pause=0.02)


def cancel_when(service, run_id, condition):
    """For a run so short that it might end before a request to cancel it had been noticed."""
    signal_when(service, run_id, condition, signal.SIGTERM, cancel=True)
    return service.wait(run_id, "cancelled")


@contextmanager
def frozen(*processes):
    send(signal.SIGSTOP, *processes)
    try:
        yield
    finally:
        send(signal.SIGCONT, *processes)


@contextmanager
def another_writer(database):
    """On SQLite, hold the write lock for 20 ms in every 40, so that writers have to try again."""
    done = threading.Event()

    def hold():
        with closing(sqlite3.connect(database.file, timeout=60, isolation_level=None)) as other:
            while not done.wait(0.02):
                other.execute("BEGIN IMMEDIATE")
                time.sleep(0.02)
                other.execute("COMMIT")

    thread = threading.Thread(target=hold if database.file else None)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def assert_writes_are_read_back(service, dataset, rounds):
    """Each change shows in the next requests, over whichever of the API's connections they go."""

    def assert_shows(path, code, **fields):
        with ThreadPoolExecutor(4) as pool:
            for answer in pool.map(service.http.get, [path] * 4):
                assert answer.status_code == code, answer.text
                assert {name: answer.json()[name] for name in fields} == fields

    for number in range(rounds):
        waiting = {"dataset": dataset, "model": "complex", "device": "cuda"}
        path = f"/api/runs/{ok(service.http.post('/api/runs', json=waiting))['id']}"
        assert_shows(path, 200, status="queued")
        ok(service.http.patch(path, json={"notes": str(number)}))
        assert_shows(path, 200, notes=str(number))
        ok(service.http.post(f"{path}/cancel"))
        assert_shows(path, 200, status="cancelled")
        ok(service.http.delete(path))
        assert_shows(path, 404)


def assert_as_if_undisturbed(service, run_id):
    """The run's curve, and its metrics if it has ended well, are those of the library alone."""
    run = service.run(run_id)
    stored = service.get(f"/api/runs/{run_id}/curve", points=100_000)["items"]
    curve, metrics = _undisturbed(tuple(run["config"].items()), len(stored))
    assert stored
    assert [
        (point["epoch"], point["loss"], point["valid"], point["improved"]) for point in stored
    ] == curve
    if run["status"] == "succeeded":
        assert (run["epoch"], run["metrics"]) == (run["config"]["epochs"], metrics)


@functools.cache
def _undisturbed(settings, epochs):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        config = find_model("complex").config_class(**dict(settings))
        training = start_training(load_graph(**small_triples()), "complex", config, "cpu")
        curve = []
        for event in training.run():
            if isinstance(event, EpochReport):
                curve.append((event.epoch, event.loss, event.valid, event.improved))
                if event.epoch == epochs:
                    break
        model = training.result()
        return curve, {split: model.evaluate(split).metrics for split in ("valid", "test")}
    finally:
        torch.set_num_threads(threads)


class SmallDisk:
    """A real file system of a few megabytes, which only one process and its children see."""

    def __init__(self):
        namespaces = ["--user", "--map-current-user", "--keep-caps", "--mount"]
        self._unshare = [require("unshare"), *namespaces]
        if subprocess.run([*self._unshare, "true"]).returncode:
            pytest.skip("Needs user namespaces, to mount a small disk.")

    def wrap(self, folder, command):
        self.path = folder / "disk"
        mount = "mount --no-canonicalize -t tmpfs -o size=32m,mode=700 tmpfs"
        script = f'mkdir "$0" && {mount} "$0" && exec "$@"'
        return [*self._unshare, "sh", "-c", script, str(self.path), *command]

    @contextmanager
    def full(self, program):
        filler = f"/proc/{program.process.pid}/root{self.path}/filler"
        owner = program.options.get("user")
        fill = ["dd", "if=/dev/zero", f"of={filler}", "bs=4k"]
        done = subprocess.run(
            fill, user=owner, capture_output=True, env=os.environ | {"LC_ALL": "C"}
        )
        assert b"No space left" in done.stderr, done.stderr
        yield
        subprocess.run(["rm", filler], user=owner, check=True)
