"""The log of who changed or deleted what, and when.

A write calls `record` in its own transaction, so the log has exactly what was committed:

    activity.record(session, "run.deleted", run, f"Run {run.id} was deleted.")
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store import actor
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Activity, Dataset, Run, Sweep

Subject = Run | Sweep | Dataset | str | None
"""What was changed. Text is a dataset's name."""


def record(session: Session, action: str, subject: Subject, summary: str, **details: Any) -> None:
    """`action` is `noun.verb`, `summary` a sentence for people, and `details` JSON for programs."""
    line = Activity(created_by=actor.current(), action=action, summary=summary, details=details)
    if isinstance(subject, Run):
        line.run_id, line.sweep_id = subject.id, subject.sweep_id
    if isinstance(subject, Sweep):
        line.sweep_id = subject.id
    if isinstance(subject, Run | Sweep):
        subject = session.get(Dataset, subject.dataset_id)
    if isinstance(subject, Dataset):
        line.dataset, line.dataset_version = subject.name, subject.version
    else:
        line.dataset = subject
    session.add(line)


def listing(
    session: Session,
    window: Window,
    *,
    action: str | None = None,
    since: datetime | None = None,
    **equal: str | int | None,
) -> tuple[Sequence[Activity], int]:
    """Newest first. `action` may be the noun alone, and `equal` has values of other columns."""
    query = select(Activity).filter_by(**{name: value for name, value in equal.items() if value})
    if action and "." in action:
        query = query.where(Activity.action == action)
    elif action:
        query = query.where(Activity.action.startswith(f"{action}.", autoescape=True))
    if since:
        query = query.where(Activity.at >= since.timestamp())
    return page(session, query.order_by(Activity.id.desc()), window)


def people(session: Session, window: Window) -> tuple[Sequence[str], int]:
    return page(
        session, select(Activity.created_by).distinct().order_by(Activity.created_by), window
    )
