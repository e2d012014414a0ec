"""Self-reported runs: another process trains, and says how it goes.

That process holds the run's lease as a worker would, and each report renews it. A report can be
sent twice with no harm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.errors import ConflictError, LimitError
from kgmodels_store.runs import logs, runs, submissions
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.tables import Epoch, Run
from kgmodels_store.tables.clock import Now

MOST_SETTINGS = 500
MOST_FIGURES = 100

Ending = Literal["succeeded", "failed", "cancelled"]


@dataclass(frozen=True)
class Point:
    epoch: int
    figures: Mapping[str, float]
    seconds: float


def begin(session: Session, run: Run, idempotency: Idempotency | None, seconds: float) -> Run:
    if earlier := submissions.admit(session, run, idempotency):
        return earlier
    run.origin, run.recipe, run.overrides, run.reported = "self_reported", "", {}, {}
    run.status, run.phase, run.attempt = "running", "training", 1
    run.started_at, run.lease_expires_at = Now(), Now() + seconds
    session.add(run)
    session.flush()
    logs.append(session, run.id, "The run reports for itself. Its figures are not checked.")
    summary = f"Run {run.id} ({run.model} on {run.dataset.title}) began to report for itself."
    activity.record(session, "run.created", run, summary)
    return run


def hold(session: Session, run_id: int, seconds: float, ending: Ending | None) -> Run:
    """Lock the run for a report. One that was given up as silent is running again."""
    run = runs.get(session, run_id, lock=True)
    if run.origin != "self_reported":
        raise ConflictError(f"Run {run_id} is not self-reported. The service measures it itself.")
    if run.failure == "killed":
        run.status, run.phase = "running", "training"
        run.failure = run.error = run.finished_at = None
        logs.append(session, run_id, "The run reports again.")
        activity.record(session, "run.resumed", run, f"Run {run_id} reports again.")
    if run.status == "running":
        run.lease_expires_at = Now() + seconds
    elif run.status != ending:
        raise ConflictError(f"Run {run_id} has ended as {run.status}, and takes no more reports.")
    return run


def record(
    session: Session,
    run: Run,
    settings: Mapping[str, Any],
    points: Sequence[Point],
    results: Mapping[str, float],
) -> None:
    """Each name replaces its earlier value, and the others stay."""
    run.config = _merged(run.config, settings, MOST_SETTINGS, "settings")
    run.reported = _merged(run.reported, results, MOST_FIGURES, "final figures")
    wanted = select(Epoch).where(Epoch.run_id == run.id, Epoch.epoch.in_({p.epoch for p in points}))
    rows = {row.epoch: row for row in session.scalars(wanted)}
    for point in points:
        if point.epoch not in rows:
            rows[point.epoch] = Epoch(run_id=run.id, epoch=point.epoch, seconds=0, improved=False)
        row, figures = rows[point.epoch], dict(point.figures)
        row.loss, row.seconds = figures.pop("loss", row.loss), max(row.seconds, point.seconds)
        row.reported = _merged(row.reported, figures, MOST_FIGURES, "figures an epoch") or None
    session.add_all(rows.values())
    run.epoch = max([run.epoch, *rows])
    if type(planned := run.config.get("epochs")) is int and planned > 0:
        run.progress = min(1.0, run.epoch / planned)


def end(session: Session, run: Run, status: Ending, error: str | None) -> None:
    if status == "failed":
        run.failure, run.error = "crashed", error or "Its process gave no reason."
    elif status == "succeeded":
        run.progress = 1.0
    RunLease.end_attempt(session, run, status)


def _merged(
    earlier: Mapping[str, Any] | None, later: Mapping[str, Any], most: int, what: str
) -> dict[str, Any]:
    merged = {**(earlier or {}), **later}
    if len(merged) > most:
        raise LimitError(f"A run may report at most {most} {what}, and this makes {len(merged)}.")
    return merged
