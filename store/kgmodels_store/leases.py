"""Who may write to a run. Each attempt holds a lease, which every write checks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import Session, lazyload

from kgmodels_store import artifacts, logs
from kgmodels_store.clock import Now
from kgmodels_store.database import Database
from kgmodels_store.errors import StaleAttemptError
from kgmodels_store.tables import Failure, Run, Status

MAX_CRASHES = 3
WORKER_LOST = "Its worker was killed, froze or lost the database. Check that worker's machine."
_ENDINGS: dict[Status, str] = {
    "queued": "The run is queued again.",
    "succeeded": "The run has succeeded.",
    "failed": "The run has failed.",
    "cancelled": "The run was cancelled.",
}


@dataclass(frozen=True)
class Lease:
    database: Database
    run_id: int
    attempt: int

    def hold(self, session: Session) -> Run:
        """Lock the run for the rest of the transaction, if it is still this attempt's."""
        run = session.scalar(_rows(Run.id == self.run_id).with_for_update(key_share=True))
        if run is None or run.attempt != self.attempt or run.status != "running":
            raise StaleAttemptError(f"Attempt {self.attempt} of run {self.run_id} is over.")
        return run

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self.database.write() as session:
            self.hold(session)
            yield session

    def renew(self, seconds: float) -> None:
        with self.database.write() as session:
            self.hold(session).lease_expires_at = Now() + seconds

    def should_stop(self) -> bool:
        """Whether the run was cancelled, or is no longer this attempt's. Takes no lock."""
        with self.database.read() as session:
            query = select(Run.cancel_requested).where(
                Run.id == self.run_id, Run.attempt == self.attempt, Run.status == "running"
            )
            return session.scalar(query) is not False

    def log(self, *lines: str) -> None:
        """Unlike other writes, allowed after the attempt has ended, until the next begins."""
        with self.database.write() as session:
            ours = select(Run.id).where(Run.id == self.run_id, Run.attempt == self.attempt)
            if session.scalar(ours.with_for_update(key_share=True)):
                logs.append(session, self.run_id, *lines)

    def release(self) -> None:
        """End the attempt in good order: the run waits again, unless it was cancelled."""
        with self.database.write() as session:
            run = self.hold(session)
            end_attempt(session, run, "cancelled" if run.cancel_requested else "queued")

    def fail(self, failure: Failure, reason: str) -> None:
        with self.database.write() as session:
            _fail(session, self.hold(session), failure, reason)


def waiting(*, has_gpu: bool) -> Select[int]:
    """The run that a worker would take next: the oldest, with sweeps' trials after all others."""
    in_turn = Run.sweep_id.is_not(None), Run.id
    query = select(Run.id).where(Run.status == "queued").order_by(*in_turn).limit(1)
    return query if has_gpu else query.where(Run.device != "cuda")


def claim(database: Database, worker: str, *, has_gpu: bool, seconds: float) -> Lease | None:
    """Take the next run that this worker can do, if there is one."""
    oldest = waiting(has_gpu=has_gpu).with_for_update(skip_locked=True).scalar_subquery()
    take = (
        update(Run)
        .where(Run.id == oldest, Run.status == "queued")
        .values(
            status="running",
            phase="preparing",
            attempt=Run.attempt + 1,
            worker=worker,
            lease_expires_at=Now() + seconds,
            started_at=func.coalesce(Run.started_at, Now()),
        )
        .returning(Run.id, Run.attempt)
    )
    with database.write() as session:
        taken = session.execute(take, execution_options={"synchronize_session": False}).first()
        if taken is None:
            return None
        logs.append(session, taken.id, f"Attempt {taken.attempt} begins on worker {worker}.")
    return Lease(database, taken.id, taken.attempt)


class Reaper:
    """Takes runs back from workers that have stopped renewing their leases.

    An outage of the database expires the leases of healthy workers too. So a lease must be seen
    expired twice, each time in a write transaction, with time for a renewal in between.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._suspects: set[tuple[int, float | None]] = set()

    def reap(self) -> None:
        suspects, self._suspects = self._suspects, set()

        def seen_before(run: Run) -> bool:
            self._suspects.add((run.id, run.lease_expires_at))
            return (run.id, run.lease_expires_at) in suspects

        _take_back(self._database, Run.lease_expires_at < Now(), seen_before)


def reclaim(database: Database, worker: str) -> None:
    """Take back what `worker` holds, when it is known to be doing nothing."""
    _take_back(database, Run.worker == worker, lambda _: True)


def end_attempt(session: Session, run: Run, status: Status) -> None:
    run.status, run.phase, run.lease_expires_at, run.cancel_requested = status, None, None, False
    if status != "queued":
        run.finished_at = Now()
    artifacts.discard_drafts(session, run.id)
    logs.append(session, run.id, "The run was pruned." if run.pruned else _ENDINGS[status])


def _rows(*which: ColumnElement[bool]) -> Select[Run]:
    return select(Run).where(*which).options(lazyload("*"))


def _take_back(
    database: Database, which: ColumnElement[bool], is_lost: Callable[[Run], bool]
) -> None:
    held = _rows(Run.status == "running", which)
    with database.read() as session:
        if session.scalar(held.limit(1)) is None:  # As nearly always, so no lock is taken.
            return
    with database.write() as session:
        for run in filter(is_lost, session.scalars(held.with_for_update(skip_locked=True)).all()):
            _fail(session, run, "killed", WORKER_LOST)


def _fail(session: Session, run: Run, failure: Failure, reason: str) -> None:
    logs.append(session, run.id, f"Attempt {run.attempt} failed. {reason}")
    run.crashes += 1
    would_recur = failure in ("diverged", "refused")
    if run.cancel_requested:
        end_attempt(session, run, "cancelled")
    elif would_recur or run.crashes >= MAX_CRASHES:
        run.failure = failure
        run.error = reason if would_recur else f"Stopped after {run.crashes} attempts. {reason}"
        end_attempt(session, run, "failed")
    else:
        end_attempt(session, run, "queued")
