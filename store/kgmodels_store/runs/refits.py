"""Refit jobs. They keep no state, and until one succeeds its run answers as before."""

from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.jobs.leases import Lease
from kgmodels_store.runs import runs
from kgmodels_store.storage import artifacts, revision
from kgmodels_store.storage.artifacts import Draft, Slot
from kgmodels_store.tables import REFIT_SETTING, UNFINISHED, Refit, RefitSplits, Run


def submit(session: Session, run_id: int, splits: RefitSplits, confidence: bool) -> Run:
    """Queue one in place of the run's last, unless the very same is under way."""
    revision.lock(session)  # Keeps the run from being deleted meanwhile.
    run, asked = runs.get_with_model(session, run_id), {"splits": splits, "confidence": confidence}
    if not _is_under_way(session, run_id=run_id, **asked):
        session.execute(delete(Refit).filter_by(run_id=run_id))
        needs = {"device": run.device, "needed_models": run.needed_models}
        session.add(Refit(run_id=run_id, **asked, **needs))
        summary = f"A refit of run {run_id} was queued."
        activity.record(session, "refit.created", run, summary, **asked)
        session.flush()
    session.expire(run, ["refit"])
    return run


def submit_deferred(session: Session, run: Run) -> None:
    """Queue what a trial left out, if anything. The caller holds the revision's lock."""
    if run.refit_deferred and not _is_under_way(session, run_id=run.id):
        # A trial that was queued before these settings existed has their defaults.
        refit, confidence = run.config.get("refit"), run.config.get("confidence", True)
        splits = next(name for name, value in REFIT_SETTING.items() if value is refit)
        submit(session, run.id, splits, confidence)


def cancel(session: Session, run_id: int) -> None:
    """A job that is working on it notices, and stops."""
    run = runs.get(session, run_id)
    live = delete(Refit).filter_by(run_id=run_id).where(Refit.status.in_(UNFINISHED))
    if session.scalars(live.returning(Refit.id)).all():
        activity.record(
            session, "refit.cancelled", run, f"The refit of run {run_id} was cancelled."
        )


class RefitLease(Lease[Refit]):
    kind, table = "refit", Refit

    def succeed(self, model: Draft, details: dict[str, Any]) -> None:
        with self.database.write() as session:
            revision.advance(session)
            refit = self.hold(session)
            run = runs.get(session, refit.run_id, lock=True)
            artifacts.publish(session, model, Slot("model", run_id=run.id))
            run.details, run.refit_deferred = details, False
            summary = f"Run {run.id} now answers with its refitted model."
            activity.record(session, "refit.succeeded", run, summary)
            self.end_attempt(session, refit, "succeeded")


def _is_under_way(session: Session, **which: object) -> bool:
    live = select(Refit.id).filter_by(**which).where(Refit.status.in_(UNFINISHED))
    return session.scalar(live) is not None
