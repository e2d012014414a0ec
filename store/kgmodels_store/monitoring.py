"""The state of the whole service in a few numbers."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kgmodels_store.jobs import workers
from kgmodels_store.tables import Artifact, Run, Status
from kgmodels_store.tables.clock import Now


@dataclass(frozen=True)
class Snapshot:
    runs: dict[str, int]
    workers: dict[str, int]
    oldest_queued_seconds: float
    stored_bytes: int


def snapshot(session: Session) -> Snapshot:
    runs = dict.fromkeys(get_args(Status), 0)
    runs.update(session.execute(select(Run.status, func.count()).group_by(Run.status)).all())
    states = dict.fromkeys(("idle", "busy", "lost"), 0)
    for seen in workers.listing(session):
        states["lost" if not seen.alive else "busy" if seen.busy else "idle"] += 1
    age = session.scalar(select(Now() - func.min(Run.created_at)).where(Run.status == "queued"))
    stored = session.scalar(select(func.sum(Artifact.size)))
    return Snapshot(runs, states, age or 0.0, int(stored or 0))
