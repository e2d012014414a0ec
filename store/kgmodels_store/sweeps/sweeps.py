"""A sweep's life. Every change to one is made under the revision's lock."""

import math
from collections.abc import Sequence
from operator import attrgetter

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.jobs.leases import ENDINGS
from kgmodels_store.runs import refits, runs, submissions
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.storage import revision
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.sweeps import trials
from kgmodels_store.tables import UNFINISHED, Run, Sweep, SweepStatus
from kgmodels_store.tables.clock import Now

NewTrial = tuple[Run, list[int]]
"""A run to queue, with its number, and the runs that it is built from."""


def submit(
    session: Session,
    sweep: Sweep,
    first: Sequence[NewTrial],
    idempotency: Idempotency | None,
    max_length: int,
) -> Sweep:
    """Store `sweep` with its first trials, or return what an earlier try of the request made."""
    if earlier := submissions.admit(session, sweep, idempotency):
        return earlier
    submissions.check_needs(session, sweep, sweep.plan.needed_runs())
    session.add(sweep)
    session.flush()
    summary = f"Sweep {sweep.id} on {sweep.dataset.title} was started."
    activity.record(session, "sweep.created", sweep, summary)
    _add_trials(session, sweep, first, max_length)
    return sweep


def advance(session: Session, seen: Sweep, made: Sequence[NewTrial], max_length: int) -> int:
    """Add `made`, or with none bring the sweep to its end. Returns how many trials were added.

    `seen` is the sweep as it was read before, running. If it has moved on since, nothing is done.
    """
    sweep = get(session, seen.id, lock=True)
    state = attrgetter("status", "proposed", "trials", "resumed_at")
    if state(sweep) != state(seen):
        return 0
    if locked_trials(session, sweep, Run.trial.in_([run.trial for run, _ in made])):
        return 0  # Another process has made the same deleted trial again.
    _add_trials(session, sweep, made, max_length)
    if not made:
        _finish(session, sweep)
    return len(made)


def fail(session: Session, sweep_id: int, reason: str) -> None:
    revision.lock(session)
    if sweep := session.scalar(select(Sweep).filter_by(id=sweep_id, status="running")):
        _stop(session, sweep, "failed", reason)


def get(session: Session, sweep_id: int, *, lock: bool = False) -> Sweep:
    if lock:
        revision.lock(session)
    sweep = session.get(Sweep, sweep_id)
    if sweep is None:
        raise NotFoundError(f"There is no sweep {sweep_id}. GET /api/sweeps lists the sweeps.")
    return sweep


def listing(
    session: Session, window: Window, dataset_id: int | None = None, created_by: str | None = None
) -> tuple[Sequence[Sweep], int]:
    query = select(Sweep).order_by(Sweep.id.desc())
    if created_by:
        query = query.filter_by(created_by=created_by)
    return page(session, query.filter_by(dataset_id=dataset_id) if dataset_id else query, window)


def running(session: Session) -> Sequence[int]:
    return session.scalars(select(Sweep.id).filter_by(status="running").order_by(Sweep.id)).all()


def started_at(session: Session, sweep_id: int) -> float | None:
    return session.scalar(select(func.min(Run.started_at)).where(Run.sweep_id == sweep_id))


def time_used(session: Session, sweep: Sweep) -> float:
    """The share of its time budget that it has run for; 0 if it has none."""
    return _seconds_used(session, sweep) / sweep.plan.seconds if sweep.plan.seconds else 0.0


def cancel(session: Session, sweep_id: int) -> Sweep:
    """Propose nothing more, and cancel the trials that are under way."""
    sweep = get(session, sweep_id, lock=True)
    if sweep.status in ("succeeded", "failed"):
        raise ConflictError(
            f"Sweep {sweep_id} has already {sweep.status}; there is nothing to cancel."
        )
    if sweep.status == "running":
        _stop(session, sweep, "cancelled")
    for run in locked_trials(session, sweep, Run.status.in_(UNFINISHED)):
        runs.cancel(session, run.id)
    return sweep


def resume(session: Session, sweep_id: int, max_length: int) -> Sweep:
    """Go on with a cancelled or failed sweep, and with the trials that ended as it did."""
    sweep = get(session, sweep_id, lock=True)
    if sweep.status == "succeeded":
        raise ConflictError(f"Sweep {sweep_id} has succeeded. To try more, start another.")
    if sweep.status != "running":
        if trials.statuses(session, sweep_id).total() < sweep.trials:
            submissions.check_needs(session, sweep, sweep.plan.needed_runs())
        stopped = Run.status.in_(("running", "cancelled", sweep.status))
        for run in locked_trials(session, sweep, stopped, ~Run.pruned):
            submissions.resume(session, run.id, max_length)
        sweep.status, sweep.error, sweep.finished_at = "running", None, None
        sweep.resumed_at = Now()
        activity.record(session, "sweep.resumed", sweep, f"Sweep {sweep_id} was resumed.")
    return sweep


def _add_trials(session: Session, sweep: Sweep, made: Sequence[NewTrial], max_length: int) -> None:
    for run, needs in made:
        run.sweep_id, sweep.proposed = sweep.id, max(sweep.proposed, run.trial or 0)
        run.created_by = sweep.created_by
        submissions.submit(session, run, needs, None, max_length)


def _finish(session: Session, sweep: Sweep) -> None:
    """No more trials will be proposed. The sweep ends once the last of them has."""
    made, repeats = locked_trials(session, sweep), sweep.plan.repeats
    if time_used(session, sweep) >= 1:
        # What was queued ahead is withdrawn, but for the other seeds of what has begun.
        begun = [run.trial or 0 for run in made if run.attempt]
        last = max([*begun, *map(int, sweep.deleted_trials)])
        sweep.proposed = math.ceil(last / repeats) * repeats
        for run in locked_trials(session, sweep, Run.trial > sweep.proposed):
            session.delete(run)
        made = locked_trials(session, sweep)
    sweep.trials = sweep.proposed
    ends = {run.status for run in made}
    if not ends.isdisjoint(UNFINISHED):
        return
    if "succeeded" in ends:
        _stop(session, sweep, "succeeded")
    else:
        causes = (f" Trial {run.trial}: {run.error}" for run in made if run.error)
        _stop(session, sweep, "failed", f"No trial succeeded.{next(causes, '')}")


def _stop(session: Session, sweep: Sweep, status: SweepStatus, error: str | None = None) -> None:
    sweep.seconds_used = _seconds_used(session, sweep)
    sweep.status, sweep.error, sweep.finished_at = status, error, Now()
    configurations = trials.ranked(sweep, trials.read(session, sweep))
    best = next(t for t in configurations[0] if not t.deleted) if configurations else None
    summary = f"Sweep {sweep.id} on {sweep.dataset.title} {ENDINGS[status]}."
    summary += f" Its best is run {best.id} ({best.model})." if best else ""
    activity.record(
        session, f"sweep.{status}", sweep, summary, best_run=best and best.id, error=error
    )
    if best:
        refits.submit_deferred(session, runs.get(session, best.id))


def _seconds_used(session: Session, sweep: Sweep) -> float:
    """The clock starts with the first trial, and stands still while the sweep is stopped."""
    if sweep.status != "running" or not (began := started_at(session, sweep.id)):
        return sweep.seconds_used
    now = session.scalars(select(Now())).one()
    return sweep.seconds_used + now - max(began, sweep.resumed_at or began)


def locked_trials(session: Session, sweep: Sweep, *which: ColumnElement[bool]) -> Sequence[Run]:
    query = select(Run).where(Run.sweep_id == sweep.id, *which).order_by(Run.trial)
    return session.scalars(query.with_for_update()).all()
