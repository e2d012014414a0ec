"""A run's log. Writers hold the run's row, so the lines are numbered without gaps."""

from collections.abc import Sequence

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from kgmodels_store.tables import LogLine

LONGEST_LINE = 4000


def append(session: Session, run_id: int, *lines: str) -> None:
    if lines:
        rows = [
            # PostgreSQL's text cannot hold NUL.
            {"run_id": run_id, "number": number, "text": line[:LONGEST_LINE].replace("\0", "")}
            for number, line in enumerate(lines, start=length(session, run_id) + 1)
        ]
        session.execute(insert(LogLine), rows)


def length(session: Session, run_id: int) -> int:
    return session.scalar(select(func.max(LogLine.number)).where(LogLine.run_id == run_id)) or 0


def read(session: Session, run_id: int, limit: int, after: int | None = None) -> Sequence[LogLine]:
    """The lines that follow line `after`, or without it the last ones."""
    if after is None:
        after = length(session, run_id) - limit
    query = select(LogLine).where(LogLine.run_id == run_id, LogLine.number > after)
    return session.scalars(query.order_by(LogLine.number).limit(limit)).all()
