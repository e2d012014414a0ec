"""Discovery jobs. They are leased like runs, but keep no state: an interrupted one starts over."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from kgmodels_store import artifacts, revision, runs
from kgmodels_store.artifacts import Draft, Slot
from kgmodels_store.clock import Now
from kgmodels_store.database import Database
from kgmodels_store.errors import ConflictError, NotFoundError, QueueFullError, StaleAttemptError
from kgmodels_store.leases import MAX_CRASHES, WORKER_LOST
from kgmodels_store.paging import Window, page
from kgmodels_store.tables import Discovery, Failure

FACTS_FILE = "facts.parquet"

log = logging.getLogger(__name__)


def submit(session: Session, discovery: Discovery, max_waiting: int) -> Discovery:
    revision.lock(session)  # Keeps the run from being deleted meanwhile.
    runs.get_succeeded(session, discovery.run_id)
    queued = select(func.count()).where(Discovery.status == "queued")
    if session.scalars(queued).one() >= max_waiting:
        raise QueueFullError(
            f"{max_waiting} discoveries are waiting. "
            "Wait, delete some, or raise KGMODELS_MAX_QUEUE_LENGTH."
        )
    session.add(discovery)
    session.flush()
    return discovery


def get(session: Session, discovery_id: int, *, lock: bool = False) -> Discovery:
    discovery = session.get(Discovery, discovery_id, with_for_update=lock or None)
    if discovery is None:
        raise NotFoundError(f"There is no discovery {discovery_id}.")
    return discovery


def listing(session: Session, run_id: int, window: Window) -> tuple[Sequence[Discovery], int]:
    its_own = select(Discovery).where(Discovery.run_id == runs.get(session, run_id).id)
    return page(session, its_own.order_by(Discovery.id.desc()), window)


def delete(session: Session, discovery_id: int) -> None:
    """A job that is working on it notices, and stops."""
    discovery = get(session, discovery_id, lock=True)
    artifacts.discard(session, _slot(discovery))
    session.delete(discovery)


@contextmanager
def facts_file(database: Database, discovery_id: int) -> Iterator[Path]:
    with database.read() as session:
        discovery = get(session, discovery_id)
    with artifacts.unpacked(database, _slot(discovery)) as folder:
        if folder is None:
            raise ConflictError(f"Discovery {discovery_id} is {discovery.status}: it has no facts.")
        yield folder / FACTS_FILE


@dataclass(frozen=True)
class DiscoveryLease:
    database: Database
    id: int
    attempt: int

    @contextmanager
    def held(self) -> Iterator[tuple[Session, Discovery]]:
        with self.database.write() as session:
            discovery = session.scalar(self._ours().with_for_update())
            if discovery is None:
                raise StaleAttemptError(f"Attempt {self.attempt} of discovery {self.id} is over.")
            yield session, discovery

    def renew(self, seconds: float) -> None:
        with self.held() as (_, discovery):
            discovery.lease_expires_at = Now() + seconds

    def should_stop(self) -> bool:
        with self.database.read() as session:
            return session.scalar(self._ours()) is None

    def log(self, *lines: str) -> None:
        for line in lines:
            log.info("Discovery %d: %s", self.id, line)

    def report(self, progress: float) -> None:
        with self.held() as (_, discovery):
            discovery.progress = progress

    def succeed(self, facts: Draft, found: int) -> None:
        with self.held() as (session, discovery):
            artifacts.publish(session, facts, _slot(discovery))
            discovery.status, discovery.progress, discovery.found = "succeeded", 1.0, found
            discovery.finished_at = Now()

    def release(self) -> None:
        with self.held() as (_, discovery):
            discovery.status, discovery.progress = "queued", 0.0

    def fail(self, failure: Failure, reason: str) -> None:
        with self.held() as (_, discovery):
            _crash(discovery, reason, would_recur=failure == "refused")

    def _ours(self) -> Select[Discovery]:
        ours = Discovery.id == self.id, Discovery.attempt == self.attempt
        return select(Discovery).where(*ours, Discovery.status == "running")


def waiting() -> Select[Discovery]:
    """The discovery that a worker would take next."""
    return select(Discovery).where(Discovery.status == "queued").order_by(Discovery.id).limit(1)


def claim(database: Database, worker: str, seconds: float) -> DiscoveryLease | None:
    with database.write() as session:
        discovery = session.scalar(waiting().with_for_update(skip_locked=True))
        if discovery is None:
            return None
        discovery.status, discovery.attempt = "running", discovery.attempt + 1
        discovery.worker, discovery.lease_expires_at = worker, Now() + seconds
        return DiscoveryLease(database, discovery.id, discovery.attempt)


def reap(database: Database) -> None:
    """Take discoveries back from workers that have stopped renewing their leases."""
    lost = select(Discovery).where(
        Discovery.status == "running", Discovery.lease_expires_at < Now()
    )
    with database.read() as session:
        if session.scalar(lost.limit(1)) is None:
            return
    with database.write() as session:
        for discovery in session.scalars(lost.with_for_update(skip_locked=True)).all():
            _crash(discovery, WORKER_LOST, would_recur=False)


def _crash(discovery: Discovery, reason: str, *, would_recur: bool) -> None:
    discovery.status, discovery.progress, discovery.crashes = "queued", 0.0, discovery.crashes + 1
    if would_recur or discovery.crashes >= MAX_CRASHES:
        discovery.status, discovery.error, discovery.finished_at = "failed", reason, Now()


def _slot(discovery: Discovery) -> Slot:
    return Slot(f"discovery {discovery.id}", run_id=discovery.run_id)
