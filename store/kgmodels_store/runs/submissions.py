"""How runs enter the queue: new, resumed, or as the extension of a finished one."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.config import models_named
from kgmodels.errors import ConfigError
from kgmodels_store import activity
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.runs import curves, logs, runs
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts, revision
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.tables import LARGEST_ID, Dataset, Need, Run, Sweep

Submitted = TypeVar("Submitted", Run, Sweep)


@dataclass(frozen=True)
class Idempotency:
    """What recognises a retried submission: the client's key, and the request it was sent with."""

    key: str
    digest: str

    @classmethod
    def of(cls, key: str | None, request: object) -> Self | None:
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return cls(key, digest) if key else None


def already_submitted(
    session: Session, table: type[Submitted], idempotency: Idempotency | None
) -> Submitted | None:
    if idempotency is None:
        return None
    made = session.scalar(select(table).filter_by(idempotency_key=idempotency.key))
    if made and made.request_digest != idempotency.digest:
        raise ConflictError(
            f"This Idempotency-Key made {table.__name__.lower()} {made.id}, "
            "from a different request. Use a new key."
        )
    return made


def admit(session: Session, row: Submitted, idempotency: Idempotency | None) -> Submitted | None:
    """Take the lock, and return what an earlier try made. If nothing, `row` is ready to add."""
    revision.lock(session)
    if earlier := already_submitted(session, type(row), idempotency):
        return earlier
    if session.get(Dataset, row.dataset_id) is None:
        raise NotFoundError(f"Dataset {row.dataset_id} has just been deleted.")
    if idempotency:
        row.idempotency_key, row.request_digest = idempotency.key, idempotency.digest
    return None


def submit(
    session: Session,
    run: Run,
    needs: Iterable[int],
    idempotency: Idempotency | None,
    max_length: int,
) -> Run:
    """Queue `run`, or return the run that an earlier try of the same request made."""
    if earlier := admit(session, run, idempotency):
        return earlier
    needed = {*needs, *filter(None, (run.extends, run.start_from))}
    parents = check_needs(session, run, needed)
    _inherit_time(run, parents)
    models = models_named(run.model, run.config)
    run.needed_models = " ".join(sorted(models.union(*(p.needed_models.split() for p in parents))))
    RunLease.check_room(session, max_length)
    session.add(run)
    session.flush()
    session.add_all(Need(run_id=run.id, needed_id=needed_id) for needed_id in needed)
    if run.extends:
        curves.copy(session, run.extends, run.id)
    if run.sweep_id is None:
        summary = f"Run {run.id} ({run.model} on {run.dataset.title}) was submitted."
        activity.record(session, "run.created", run, summary)
    return run


def resume(session: Session, run_id: int, max_length: int) -> Run:
    """Queue a cancelled or failed run again. It goes on from its last saved state."""
    revision.lock(session)
    run = runs.get(session, run_id, lock=True)
    if run.origin == "self_reported":
        raise ConflictError(f"Run {run_id} is self-reported, so no worker can go on with it.")
    if run.status == "succeeded":
        raise ConflictError(f"Run {run_id} has succeeded. To train it further, extend it.")
    if run.freed_at and run.origin != "trained":
        raise ConflictError(
            f"The model of run {run_id} was deleted to free space. Publish it again."
        )
    if run.status in ("cancelled", "failed"):
        needed = set(session.scalars(select(Need.needed_id).where(Need.run_id == run_id)))
        has_state = artifacts.find(session, Slot("state", run_id=run_id))
        if run.extends and run.extends != run.start_from and has_state:
            needed.discard(run.extends)
        check_needs(session, run, needed)
        RunLease.check_room(session, max_length)
        run.status, run.crashes = "queued", 0
        run.failure = run.error = run.finished_at = run.freed_at = None
        if run.pruned:  # Whoever resumes it wants to see how it ends.
            run.pruned = run.prunable = False
        logs.append(session, run_id, "The run was resumed.")
        activity.record(session, "run.resumed", run, f"Run {run_id} was resumed.")
    run.cancel_requested = False
    return run


def check_needs(session: Session, row: Run | Sweep, needed: Iterable[int]) -> list[Run]:
    """The needed runs, if `row` can be built on them all."""
    found, of_any_dataset = [], row.start_from if isinstance(row, Run) else None
    for needed_id in sorted(needed):
        other = session.get(Run, needed_id) if 0 < needed_id <= LARGEST_ID else None
        if other is None:
            fault = "does not exist"
        elif other.dataset_id != row.dataset_id and needed_id != of_any_dataset:
            fault = f"was trained on {other.dataset.title}"
        elif other.origin == "self_reported":
            fault = "is self-reported, and has no model"
        elif other.status != "succeeded":
            fault = f"is {other.status}"
        elif other.freed_at:
            fault = "has had its model deleted to free space"
        else:
            found.append(other)
            continue
        raise ConfigError(
            f"This {type(row).__name__.lower()} needs run {needed_id}, which {fault}. "
            "It can build only on succeeded runs of the same dataset version."
        )
    return found


def _inherit_time(run: Run, parents: Iterable[Run]) -> None:
    seconds: dict[str, float] = {}
    on_its_clock = 0.0
    for parent in parents:
        added = parent.total_seconds - sum(parent.ancestor_seconds.values())
        seconds |= parent.ancestor_seconds | {str(parent.id): added}
        if parent.id == run.extends:
            on_its_clock = run.training_seconds = parent.training_seconds
    run.ancestor_seconds = seconds
    # Rounded, so that the subtraction leaves no trace where nothing is inherited.
    run.inherited_seconds = round(sum(seconds.values()) - on_its_clock, 6)
