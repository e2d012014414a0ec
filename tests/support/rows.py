"""Rows made through the store, for tests that need no training."""

from kgmodels import load_graph
from kgmodels_store import datasets, queue, runs
from kgmodels_store.tables import Run
from tests.support.graphs import small_triples


def queue_runs(database, count=1, **columns):
    dataset = datasets.create(database, "ring", load_graph(**small_triples()))
    common = {"model": "complex", "recipe": "default", "overrides": {}, "config": {}, **columns}
    with database.write() as session:
        rows = [Run(dataset_id=dataset.id, **common) for _ in range(count)]
        return [queue.submit(session, row, [], None, max_length=1000).id for row in rows]


def stored_run(database, run_id):
    with database.read() as session:
        return runs.get(session, run_id)
