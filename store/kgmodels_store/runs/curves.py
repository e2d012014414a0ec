"""Loss and validation figures, a row per epoch."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, func, insert, literal, select, union
from sqlalchemy.orm import Session

from kgmodels_store.tables import LARGEST_ID, Epoch, Run


def record(session: Session, run_id: int, epochs: Sequence[Mapping[str, Any]]) -> None:
    """Add consecutive epochs. They replace what a lost attempt recorded after its last save."""
    if epochs:
        redone = delete(Epoch).where(Epoch.run_id == run_id, Epoch.epoch >= epochs[0]["epoch"])
        session.execute(redone, execution_options={"synchronize_session": False})
        session.execute(insert(Epoch), [{**epoch, "run_id": run_id} for epoch in epochs])


def copy(session: Session, source_id: int, target_id: int) -> None:
    columns = [column for column in Epoch.__table__.columns if column.name != "run_id"]
    rows = select(literal(target_id), *columns).where(Epoch.run_id == source_id)
    session.execute(insert(Epoch).from_select(["run_id", *(c.name for c in columns)], rows))


def validated_triples(run: Run) -> int:
    """How many triples the curve's validation figures rank. Final metrics rank them all."""
    if run.origin == "self_reported":  # Its settings are its own, and may mean anything.
        return run.dataset.valid
    return int(min(run.dataset.valid, run.config.get("validation_sample", run.dataset.valid)))


def read(session: Session, run: Run, points: int) -> tuple[Sequence[Epoch], int]:
    """The curve and its full length. A long one is thinned to about `points` epochs.

    Validated epochs are thinned apart from the others, or a stride could step over them all.
    The first, last and best epochs always stay.
    """
    its_own = Epoch.run_id == run.id
    extent = select(func.count(), func.min(Epoch.epoch), func.max(Epoch.epoch)).where(its_own)
    total, first, last = session.execute(extent).one()
    query = select(Epoch).where(its_own).order_by(Epoch.epoch)
    if total > points:
        # A self-reported run may number its steps with gaps.
        stride = min(LARGEST_ID, -(-2 * (last - first + 1) // points))
        strided = select(func.min(Epoch.epoch)).where(its_own).group_by(Epoch.epoch // stride)
        validated = strided.where(Epoch.valid.is_not(None) | Epoch.reported.is_not(None))
        landmarks = [first, last, run.best_epoch or first]
        marked = select(Epoch.epoch).where(its_own, Epoch.epoch.in_(landmarks))
        query = query.where(Epoch.epoch.in_(union(validated, strided, marked)))
    return session.scalars(query).all(), total
