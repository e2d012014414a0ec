"""A run as a kind of job."""

from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.jobs.leases import ENDINGS, Lease
from kgmodels_store.runs import logs
from kgmodels_store.storage import artifacts
from kgmodels_store.tables import Failure, Run, Status

SILENT = "Its process stopped reporting: it has died, or cannot reach the service."


class RunLease(Lease[Run]):
    kind, table = "run", Run

    @classmethod
    def order(cls) -> tuple[ColumnElement[Any], ...]:
        """Sweeps' trials come after all other runs."""
        return Run.sweep_id.is_not(None), *super().order()

    @classmethod
    def before(cls, job: Run) -> ColumnElement[bool]:
        older, single = super().before(job), Run.sweep_id.is_(None)
        return older | single if job.sweep_id else older & single

    @classmethod
    def begin_attempt(cls, session: Session, job: Run, worker: str, seconds: float) -> None:
        job.phase = "preparing"
        super().begin_attempt(session, job, worker, seconds)

    @classmethod
    def end_attempt(cls, session: Session, job: Run, status: Status, how: str = "") -> None:
        job.phase = None
        artifacts.discard_drafts(session, job.id)
        super().end_attempt(session, job, status, how)
        if status != "queued" and job.sweep_id is None:  # A sweep speaks for its trials.
            _record_end(session, job, how or ENDINGS[status])

    @classmethod
    def fail_attempt(cls, session: Session, job: Run, failure: Failure, reason: str) -> None:
        if job.origin == "self_reported":  # No worker could take it up.
            job.failure, job.error = failure, SILENT
            cls.end_attempt(session, job, "failed", "has stopped reporting")
        else:
            super().fail_attempt(session, job, failure, reason)

    @classmethod
    def append_log(cls, session: Session, job_id: int, *lines: str) -> None:
        logs.append(session, job_id, *lines)


def _record_end(session: Session, run: Run, how: str) -> None:
    mrr = run.valid_mrr
    figure = f", with a validation MRR of {mrr:.4f}" if mrr else ""
    summary = f"Run {run.id} ({run.model} on {run.dataset.title}) {how}{figure}."
    activity.record(session, f"run.{run.status}", run, summary, valid_mrr=mrr, error=run.error)
