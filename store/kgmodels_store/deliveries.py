"""The queue between the activity log and the webhooks. Any number of processes may work on it.

It reads only what was committed, and whoever makes a change does nothing for it.
"""

from collections.abc import Callable, Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Activity, Delivery
from kgmodels_store.tables.activity import UNANNOUNCED
from kgmodels_store.tables.clock import Now

WAITS = (2, 10, 60, 300, 1800, 7200, 21600, 43200)
"""Seconds from each failed try to the next: about twenty hours in all."""
CLAIM_SECONDS = 120
"""After this long, a try whose process has died is made again."""
BATCH = 500


def enqueue(database: Database, webhooks: Sequence[str], is_wanted: Callable[[str], bool]) -> None:
    """Queue the log's new lines of a wanted action for every webhook."""
    new = select(Activity).where(UNANNOUNCED).order_by(Activity.id).limit(BATCH)
    if not _any(database, new):
        return
    with database.write() as session:
        for line in session.scalars(new.with_for_update(skip_locked=True)).all():
            line.unannounced = False
            if is_wanted(line.action):
                session.add_all(Delivery(webhook=each, activity_id=line.id) for each in webhooks)


def claim(database: Database, webhook: str) -> Delivery | None:
    """The oldest that is due, which no other process will now take."""
    due = select(Delivery).where(Delivery.webhook == webhook, Delivery.due_at <= Now())
    oldest = due.order_by(Delivery.activity_id).limit(1)
    if not _any(database, oldest):
        return None
    with database.write() as session:
        if delivery := session.scalar(oldest.with_for_update(skip_locked=True)):
            delivery.tries, delivery.due_at = delivery.tries + 1, Now() + CLAIM_SECONDS
        return delivery


def delivered(session: Session, delivery: Delivery) -> None:
    key = {"webhook": delivery.webhook, "activity_id": delivery.activity_id}
    session.execute(delete(Delivery).filter_by(**key))


def failed(session: Session, delivery: Delivery, host: str, reason: str) -> None:
    """Try again later, or after the last try say so in the log."""
    row = session.get(Delivery, (delivery.webhook, delivery.activity_id), with_for_update=True)
    if row and row.tries <= len(WAITS):
        row.due_at = Now() + WAITS[row.tries - 1]
    elif row:
        session.delete(row)
        summary = f"The webhook at {host} was not told, in {row.tries} tries ({reason}): "
        activity.record(
            session, "webhook.failed", None, summary + row.activity.summary, line=row.activity_id
        )


def _any(database: Database, query: Select[Activity] | Select[Delivery]) -> bool:
    """Nearly always there is nothing to do, and then no lock is taken."""
    with database.read() as session:
        return session.execute(query.limit(1)).first() is not None
