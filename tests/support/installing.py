"""Succeeded runs made from saved models, for tests and benchmarks that need no training."""

import kgmodels
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import results
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts
from kgmodels_store.tables import Run


def install(database, dataset, folder, evaluate_on=(), **columns):
    """Store a saved model as a run of `dataset`, and return the run's id."""
    model = kgmodels.load_model(folder)
    with database.read() as session:
        version = datasets.with_fingerprint(session, dataset, model.dataset.fingerprint)
    version = version or datasets.create(database, dataset, model.dataset, replace=True)
    config = model.config.model_dump(mode="json")
    run = Run(dataset_id=version.id, model=model.name, recipe="default", config=config, **columns)
    run.overrides, run.status, run.attempt = {}, "running", 1
    with database.write() as session:
        session.add(run)
    draft = artifacts.write(database.write, folder, "model")
    evaluations = {split: model.evaluate(split) for split in evaluate_on}
    results.succeed(RunLease(database, run.id, 1), draft, evaluations, {})
    return run.id
