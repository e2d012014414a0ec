"""Datasets' standing orders to retrain their champions, and how near each is to being due."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.graph.wording import count
from kgmodels_store import activity, actor
from kgmodels_store.datasets import datasets, live
from kgmodels_store.runs import runs
from kgmodels_store.serving import aliases
from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Retraining, Run
from kgmodels_store.tables.clock import Now


@dataclass(frozen=True)
class Progress:
    status: str
    """A sentence for people."""
    changes: int | None = None
    needed: int | None = None
    champion: Run | None = None

    @property
    def is_due(self) -> bool:
        return self.needed is not None and (self.changes or 0) >= self.needed


def find(session: Session, reference: str) -> Retraining | None:
    return session.get(Retraining, datasets.get(session, reference).name)


def standing(session: Session) -> Sequence[Retraining]:
    return session.scalars(select(Retraining).filter_by(error=None)).all()


def put(session: Session, reference: str, after: float, promote: bool) -> Retraining:
    revision.lock(session)
    name = datasets.get(session, reference).name
    order = session.get(Retraining, name) or Retraining(dataset=name)
    if (order.after, order.promote, order.error) == (after, promote, None):
        return order
    order.after, order.promote, order.error = after, promote, None
    order.created_by, order.created_at = actor.current(), Now()
    session.add(order)
    amount = f"{100 * after:g}% of its facts" if after < 1 else count(int(after), "fact")
    summary = f"{name} was set to retrain after a change of {amount}"
    summary += ", and to promote if better." if promote else "."
    activity.record(session, "retraining.set", name, summary, after=after, promote=promote)
    session.flush()
    session.refresh(order)
    return order


def remove(session: Session, reference: str) -> None:
    """A run that it has started goes on, and is not promoted."""
    revision.lock(session)
    if order := find(session, reference):
        summary = f"{order.dataset} no longer retrains by itself."
        activity.record(session, "retraining.removed", order.dataset, summary)
        session.delete(order)


def locked(session: Session, seen: Retraining) -> Retraining | None:
    """The order, unless someone has changed it, or another process taken the step, since `seen`."""
    revision.lock(session)
    same = {name: getattr(seen, name) for name in ("run_id", "last_version", "created_at", "error")}
    return session.scalar(select(Retraining).filter_by(dataset=seen.dataset, **same))


def progress(database: Database, order: Retraining) -> Progress:
    if order.error:
        return Progress(f"It has stopped until it is set again. {order.error}")
    if order.run_id:
        return Progress(f"It is retraining, as run {order.run_id}.")
    with database.read() as session:
        alias = aliases.find(session, order.dataset, aliases.CHAMPION)
        if alias is None:
            return Progress("It waits for a champion, whose configuration it will train.")
        champion = runs.get(session, alias.run_id)
        # From the last try, too: one that was refused or rolled back is not made again at once.
        latest = max(champion.dataset.version, order.last_version)
        since = next(v for v in datasets.versions(session, order.dataset) if v.version <= latest)
    if champion.config.get("members") or champion.origin == "imported":
        kind = "was imported" if champion.origin == "imported" else "is an ensemble of other runs"
        return Progress(f"It waits for another champion: run {champion.id} {kind}.")
    moved = live.moved(database, since.id)
    needed = math.ceil(round(order.after * moved.facts, 6) if order.after < 1 else order.after)
    needed = max(needed, 1)
    status = f"{count(moved.changes, 'change')} since {since.title}. It retrains at {needed:,}."
    return Progress(status, moved.changes, needed, champion)
