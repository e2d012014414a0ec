"""A sweep's life. Every change to one is made under the revision's lock."""

import math
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from kgmodels_store import queue, revision, runs
from kgmodels_store.clock import Now
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.paging import Window, page
from kgmodels_store.queue import Receipt
from kgmodels_store.tables import UNFINISHED, Run, Sweep

NewTrial = tuple[Run, list[int]]
"""A run to queue, and the runs that it is built from."""


def submit(
    session: Session,
    sweep: Sweep,
    first: Sequence[NewTrial],
    receipt: Receipt | None,
    max_length: int,
) -> Sweep:
    """Store `sweep` with its first trials, or return what an earlier try of the request made."""
    if earlier := queue.admit(session, sweep, receipt):
        return earlier
    session.add(sweep)
    session.flush()
    _add_trials(session, sweep, first, max_length)
    return sweep


def advance(session: Session, seen: Sweep, made: Sequence[NewTrial], max_length: int) -> int:
    """Add `made`, or with none bring the sweep to its end. Returns how many trials were added.

    `seen` is the sweep as it was read before. If it has moved on since, nothing is done.
    """
    sweep = get(session, seen.id, lock=True)
    if (sweep.status, sweep.proposed, sweep.trials) != ("running", seen.proposed, seen.trials):
        return 0
    _add_trials(session, sweep, made, max_length)
    if not made:
        _finish(session, sweep)
    return len(made)


def fail(session: Session, sweep_id: int, reason: str) -> None:
    revision.lock(session)
    ended = update(Sweep).filter_by(id=sweep_id, status="running")
    session.execute(ended.values(status="failed", error=reason, finished_at=Now()))


def get(session: Session, sweep_id: int, *, lock: bool = False) -> Sweep:
    if lock:
        revision.lock(session)
    sweep = session.get(Sweep, sweep_id)
    if sweep is None:
        raise NotFoundError(f"There is no sweep {sweep_id}. GET /api/sweeps lists the sweeps.")
    return sweep


def listing(
    session: Session, window: Window, dataset_id: int | None = None
) -> tuple[Sequence[Sweep], int]:
    query = select(Sweep).order_by(Sweep.id.desc())
    return page(session, query.filter_by(dataset_id=dataset_id) if dataset_id else query, window)


def running(session: Session) -> Sequence[int]:
    return session.scalars(select(Sweep.id).filter_by(status="running").order_by(Sweep.id)).all()


def started_at(session: Session, sweep_id: int) -> float | None:
    return session.scalar(select(func.min(Run.started_at)).where(Run.sweep_id == sweep_id))


def time_used(session: Session, sweep: Sweep) -> float:
    """The share of its time budget that has passed; 0 if it has none."""
    if not sweep.plan.seconds or not (began := started_at(session, sweep.id)):
        return 0.0
    return (session.scalars(select(Now())).one() - began) / sweep.plan.seconds


def cancel(session: Session, sweep_id: int) -> Sweep:
    """Propose nothing more, and cancel the trials that are under way."""
    sweep = get(session, sweep_id, lock=True)
    if sweep.status in ("succeeded", "failed"):
        raise ConflictError(
            f"Sweep {sweep_id} has already {sweep.status}; there is nothing to cancel."
        )
    if sweep.status == "running":
        sweep.status, sweep.finished_at = "cancelled", Now()
    for run in _locked_trials(session, sweep, Run.status.in_(UNFINISHED)):
        runs.cancel(session, run.id)
    return sweep


def resume(session: Session, sweep_id: int, max_length: int) -> Sweep:
    """Go on with a cancelled or failed sweep, and with the trials that ended as it did."""
    sweep = get(session, sweep_id, lock=True)
    if sweep.status == "succeeded":
        raise ConflictError(f"Sweep {sweep_id} has succeeded. To try more, start another.")
    if sweep.status != "running":
        stopped = Run.status.in_(("running", "cancelled", sweep.status))
        for run in _locked_trials(session, sweep, stopped, ~Run.pruned):
            queue.resume(session, run.id, max_length)
        sweep.status, sweep.error, sweep.finished_at = "running", None, None
    return sweep


def delete(session: Session, sweep_id: int, *, with_runs: bool) -> None:
    """Its trials go with it only if asked. Otherwise they stay, as runs like any other."""
    sweep = get(session, sweep_id, lock=True)
    if sweep.status == "running":
        raise ConflictError(f"Sweep {sweep_id} is running. Cancel it before deleting it.")
    for run in _locked_trials(session, sweep) if with_runs else ():
        runs.delete(session, run.id)
    freed = update(Run).filter_by(sweep_id=sweep_id)
    session.execute(freed.values(sweep_id=None, trial=None, prunable=False))
    session.delete(sweep)


def _add_trials(session: Session, sweep: Sweep, made: Sequence[NewTrial], max_length: int) -> None:
    for run, needs in made:
        sweep.proposed += 1
        run.sweep_id, run.trial = sweep.id, sweep.proposed
        queue.submit(session, run, needs, None, max_length)


def _finish(session: Session, sweep: Sweep) -> None:
    """No more trials will be proposed. The sweep ends once the last of them has."""
    made, repeats = _locked_trials(session, sweep), sweep.plan.repeats
    if time_used(session, sweep) >= 1:
        # What was queued ahead is withdrawn, but for the other seeds of what has begun.
        begun = max(run.trial or 0 for run in made if run.attempt)
        sweep.proposed = math.ceil(begun / repeats) * repeats
        for run in _locked_trials(session, sweep, Run.trial > sweep.proposed):
            session.delete(run)
        made = _locked_trials(session, sweep)
    sweep.trials = sweep.proposed
    ends = {run.status for run in made}
    if ends.isdisjoint(UNFINISHED):
        sweep.status, sweep.finished_at = "succeeded", Now()
        if "succeeded" not in ends:
            causes = (f" Trial {run.trial}: {run.error}" for run in made if run.error)
            sweep.status, sweep.error = "failed", f"No trial succeeded.{next(causes, '')}"


def _locked_trials(session: Session, sweep: Sweep, *which: ColumnElement[bool]) -> Sequence[Run]:
    query = select(Run).where(Run.sweep_id == sweep.id, *which).order_by(Run.trial)
    return session.scalars(query.with_for_update()).all()
