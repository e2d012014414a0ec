"""Rows made through the store, for tests that need no training."""

from kgmodels import load_graph
from kgmodels.catalogue import catalogue
from kgmodels_store import queue
from kgmodels_store.datasets import datasets
from kgmodels_store.jobs.workers import Identity
from kgmodels_store.runs import runs, submissions
from kgmodels_store.tables import Run
from tests.support.graphs import small_triples


def queue_runs(database, count=1, **columns):
    dataset = datasets.create(database, "ring", load_graph(**small_triples()))
    common = {"model": "complex", "recipe": "default", "overrides": {}, "config": {}, **columns}
    with database.write() as session:
        rows = [Run(dataset_id=dataset.id, **common) for _ in range(count)]
        return [submissions.submit(session, row, [], None, max_length=1000).id for row in rows]


def stored_run(database, run_id):
    with database.read() as session:
        return runs.get(session, run_id)


def identity(name="one", has_gpu=False, models=None):
    """A worker, by default with every model."""
    machine = {"host": "here", "pid": 1, "device": "cpu", "memory_bytes": 2**40}
    gpu = 2**40 if has_gpu else None
    return Identity(name=name, gpu_memory_bytes=gpu, models=models or [*catalogue()], **machine)


def claim(database, seconds=3600, **worker):
    return queue.claim(database, identity(**worker), seconds)


def reap_twice(database):
    reaper = queue.Reaper(database)
    reaper.reap()
    reaper.reap()
