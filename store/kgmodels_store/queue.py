"""The one queue: which job a worker takes next, and how jobs come back from lost workers."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select, tuple_
from sqlalchemy.orm import Session

from kgmodels_store.jobs.leases import Lease
from kgmodels_store.jobs.workers import Identity, can_take
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.runs.refits import RefitLease
from kgmodels_store.serving.discoveries import DiscoveryLease
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Job
from kgmodels_store.tables.clock import Now

KINDS: tuple[type[Lease[Any]], ...] = (RefitLease, DiscoveryLease, RunLease)
"""In the order in which they are served. The first two are brief and somebody waits for them, and
a discovery should come from the refitted model."""

WORKER_LOST = "Its worker was killed, froze or lost the database. Check that worker's machine."


def claim(database: Database, worker: Identity, seconds: float) -> Lease[Any] | None:
    """Take the next job that this worker can do, if there is one."""
    with database.write() as session:
        for kind in KINDS:
            if job := session.scalar(
                _next(session, kind, worker).with_for_update(skip_locked=True)
            ):
                kind.begin_attempt(session, job, worker.name, seconds)
                return kind(database, job.id, job.attempt)
    return None


def has_work(database: Database, worker: Identity) -> bool:
    with database.read() as session:
        return any(session.scalar(_next(session, kind, worker)) for kind in KINDS)


def ahead_of(session: Session, job: Job) -> int:
    """How many queued jobs, of any kind, are served before this one."""
    count = 0
    for kind in KINDS:
        queued = select(func.count()).where(kind.table.status == "queued")
        if isinstance(job, kind.table):
            return count + session.scalars(queued.where(kind.before(job))).one()
        count += session.scalars(queued).one()
    return count


class Reaper:
    """Takes jobs back from workers that have stopped renewing their leases.

    An outage of the database expires the leases of healthy workers too. So a lease must be seen
    expired twice, each time in a write transaction, with time for a renewal in between.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._suspects: set[tuple[type[Job], int, float | None]] = set()

    def reap(self) -> None:
        suspects, self._suspects = self._suspects, set()

        def seen_before(job: Job) -> bool:
            self._suspects.add(lease := (type(job), job.id, job.lease_expires_at))
            return lease in suspects

        _take_back(self._database, lambda table: table.lease_expires_at < Now(), seen_before)


def reclaim(database: Database, worker: str) -> None:
    """Take back what `worker` holds, when it is known to be doing nothing."""
    _take_back(database, lambda table: table.worker == worker, lambda _: True)


def _next(session: Session, kind: type[Lease[Any]], worker: Identity) -> Select[Any]:
    job = kind.table
    queued = job.status == "queued"
    # However long the queue, its jobs have only a handful of different needs.
    needs = session.execute(select(job.device, job.needed_models).where(queued).distinct())
    met = [tuple(need) for need in needs if can_take(worker, *need)]
    possible = kind.rows(queued, tuple_(job.device, job.needed_models).in_(met))
    return possible.order_by(*kind.order()).limit(1)


def _take_back(
    database: Database,
    which: Callable[[type[Job]], ColumnElement[bool]],
    is_lost: Callable[[Job], bool],
) -> None:
    for kind in KINDS:
        held = kind.rows(kind.table.status == "running", which(kind.table))
        with database.read() as session:
            if session.scalar(held.limit(1)) is None:  # As nearly always, so no lock is taken.
                continue
        with database.write() as session:
            locked = session.scalars(held.with_for_update(skip_locked=True)).all()
            for job in filter(is_lost, locked):
                kind.fail_attempt(session, job, "killed", WORKER_LOST)
