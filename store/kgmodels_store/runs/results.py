"""What a succeeded run leaves: its model, figures and ranks."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from kgmodels_store.errors import NotFoundError
from kgmodels_store.leaderboard import standings
from kgmodels_store.runs import runs
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts, revision
from kgmodels_store.storage.artifacts import Draft, Slot
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Result

if TYPE_CHECKING:
    from kgmodels.evaluation.classification import Classification
    from kgmodels.evaluation.metrics import Evaluation
    from kgmodels.graph import Split
    from kgmodels.model import TrainedModel


def succeed(
    lease: RunLease,
    model: Draft,
    evaluations: Mapping[str, "Evaluation"],
    details: dict[str, Any],
    state: Draft | None = None,
    classification: Mapping["Split", "Classification"] | None = None,
) -> None:
    """Publish the model and every result, and end the run, in one transaction."""
    rows = [_row(lease.id, split, evaluation) for split, evaluation in evaluations.items()]
    metrics = {split: evaluation.metrics for split, evaluation in evaluations.items()}
    with lease.database.write() as session:
        revision.advance(session)
        run = lease.hold(session)
        artifacts.publish(session, model, Slot("model", run_id=run.id))
        if state:
            artifacts.publish(session, state, Slot("state", run_id=run.id))
        session.add_all(rows)
        run.metrics, run.details, run.progress = metrics, details, 1.0
        if classification:
            run.classification = {split: asdict(found) for split, found in classification.items()}
        standings.enter(session, run, evaluations.get("test"))
        RunLease.end_attempt(session, run, "succeeded")


def get(session: Session, run_id: int, split: str) -> Result:
    runs.get_succeeded(session, run_id)
    result = session.get(Result, (run_id, split))
    if result is None:
        raise NotFoundError(f"Run {run_id} has no {split} results: that split is empty.")
    return result


def ranks(session: Session, run_id: int, split: str) -> NDArray[np.float32]:
    """Each query's rank, as [filtered, raw][head, tail][row of the split]."""
    stored: NDArray[np.float32] = np.load(io.BytesIO(get(session, run_id, split).ranks))
    return stored


def model_version(session: Session, run_id: int) -> int:
    """A number that rises whenever a refit replaces the run's model."""
    stored = artifacts.find(session, Slot("model", run_id=run_id))
    return stored.id if stored else 0


@contextmanager
def model_folder(database: Database, run_id: int) -> Iterator[Path]:
    with artifacts.unpacked(database, Slot("model", run_id=run_id)) as folder:
        if folder is None:
            raise NotFoundError(f"Run {run_id} has been deleted, or its model has.")
        yield folder


def load_model(database: Database, run_id: int, device: str = "cpu") -> "TrainedModel":
    from kgmodels.model import load_model  # The Celery process must not import torch.

    with model_folder(database, run_id) as folder:
        return load_model(folder, device)


def _row(run_id: int, split: str, evaluation: "Evaluation") -> Result:
    packed = io.BytesIO()
    np.save(packed, evaluation.ranks, allow_pickle=False)
    return Result(
        run_id=run_id,
        split=split,
        triples=evaluation.triples,
        unseen=evaluation.unseen,
        per_relation=evaluation.per_relation,
        per_kind=evaluation.per_kind,
        ranks=packed.getvalue(),
    )
