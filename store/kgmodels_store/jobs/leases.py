"""Who may write to a job. Each attempt holds a lease, which every write checks.

A kind of job is a table with the columns of `Job`, and a subclass of `Lease` that names it.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session, lazyload

from kgmodels_store.errors import QueueFullError, StaleAttemptError
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Failure, Job, Status
from kgmodels_store.tables.clock import Now

J = TypeVar("J", bound=Job)

MAX_CRASHES = 3
ENDINGS: dict[Status, str] = {
    "queued": "is queued again",
    "succeeded": "has succeeded",
    "failed": "has failed",
    "cancelled": "was cancelled",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lease(Generic[J]):
    database: Database
    id: int
    attempt: int

    kind: ClassVar[str]
    table: ClassVar[type[Job]]

    def hold(self, session: Session) -> J:
        """Lock the job for the rest of the transaction, if it is still this attempt's."""
        job = session.scalar(self.rows(*self._is_held()).with_for_update(key_share=True))
        if job is None:
            raise StaleAttemptError(f"Attempt {self.attempt} of {self.kind} {self.id} is over.")
        return job

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self.database.write() as session:
            self.hold(session)
            yield session

    def renew(self, seconds: float) -> None:
        with self.database.write() as session:
            self.hold(session).lease_expires_at = Now() + seconds

    def should_stop(self) -> bool:
        """Whether the job was cancelled, or is no longer this attempt's. Takes no lock."""
        with self.database.read() as session:
            query = select(self.table.cancel_requested).where(*self._is_held())
            return session.scalar(query) is not False

    def log(self, *lines: str) -> None:
        """Unlike other writes, allowed after the attempt has ended, until the next begins."""
        with self.database.write() as session:
            ours = select(self.table.id).filter_by(id=self.id, attempt=self.attempt)
            if session.scalar(ours.with_for_update(key_share=True)):
                self.append_log(session, self.id, *lines)

    def release(self) -> None:
        """End the attempt in good order: the job waits again, unless it was cancelled."""
        with self.database.write() as session:
            job = self.hold(session)
            self.end_attempt(session, job, "cancelled" if job.cancel_requested else "queued")

    def fail(self, failure: Failure, reason: str) -> None:
        with self.database.write() as session:
            self.fail_attempt(session, self.hold(session), failure, reason)

    def _is_held(self) -> tuple[ColumnElement[bool], ...]:
        job = self.table
        return job.id == self.id, job.attempt == self.attempt, job.status == "running"

    @classmethod
    def rows(cls, *which: ColumnElement[bool]) -> Select[J]:
        query: Select[Any] = select(cls.table).where(*which).options(lazyload("*"))
        return query

    @classmethod
    def check_room(cls, session: Session, max_length: int) -> None:
        queued = select(func.count()).where(cls.table.status == "queued")
        if session.scalars(queued).one() >= max_length:
            raise QueueFullError(
                f"The queue is full, with {max_length} {cls.table.__tablename__}. "
                "Wait, remove some, or raise KGMODELS_MAX_QUEUE_LENGTH."
            )

    @classmethod
    def fail_attempt(cls, session: Session, job: J, failure: Failure, reason: str) -> None:
        cls.append_log(session, job.id, f"Attempt {job.attempt} failed. {reason}")
        job.crashes += 1
        would_recur = failure in ("diverged", "refused")
        if job.cancel_requested:
            cls.end_attempt(session, job, "cancelled")
        elif would_recur or job.crashes >= MAX_CRASHES:
            job.failure = failure
            job.error = reason if would_recur else f"Stopped after {job.crashes} attempts. {reason}"
            cls.end_attempt(session, job, "failed")
        else:
            cls.end_attempt(session, job, "queued")

    # A kind of job may add to, or replace, the methods that follow.

    @classmethod
    def order(cls) -> tuple[ColumnElement[Any], ...]:
        """In which workers take the jobs of this kind."""
        return (cls.table.id.asc(),)

    @classmethod
    def before(cls, job: J) -> ColumnElement[bool]:
        """The jobs of this kind that `order` puts before this one."""
        return cls.table.id < job.id

    @classmethod
    def begin_attempt(cls, session: Session, job: J, worker: str, seconds: float) -> None:
        job.status, job.attempt, job.worker = "running", job.attempt + 1, worker
        job.lease_expires_at, job.started_at = Now() + seconds, job.started_at or Now()
        cls.append_log(session, job.id, f"Attempt {job.attempt} begins on worker {worker}.")

    @classmethod
    def end_attempt(cls, session: Session, job: J, status: Status, how: str = "") -> None:
        job.status, job.lease_expires_at, job.cancel_requested = status, None, False
        if status != "queued":
            job.finished_at = Now()
        cls.append_log(session, job.id, f"The {cls.kind} {how or ENDINGS[status]}.")

    @classmethod
    def append_log(cls, session: Session, job_id: int, *lines: str) -> None:
        for line in lines:
            log.info("%s %d: %s", cls.kind.title(), job_id, line)
