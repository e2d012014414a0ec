from typing import Literal, get_args

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import Base, Count, RunKey

SortKey = Literal[
    "valid_mrr",
    "mrr",
    "mr",
    "hits_at_1",
    "hits_at_3",
    "hits_at_10",
    "accuracy",
    "f1",
    "auroc",
    "average_precision",
    "training_seconds",
    "parameter_count",
]
SORTABLE: tuple[SortKey, ...] = get_args(SortKey)
_VIEW = ("dataset_id", "protocol", "side")


def _indexes(table: str) -> tuple[Index, ...]:
    return (
        *(Index(f"ix_{table}_{column}", *_VIEW, column, "run_id") for column in SORTABLE),
        Index(f"ix_{table}_model", *_VIEW, "model", "valid_mrr", "run_id"),
        Index(f"ix_{table}_seed_group", "seed_group", "protocol", "side"),
    )


class Line(Base):
    """A line in one view of the leaderboard: a protocol and a side.

    A figure of an empty split is -1, since the two databases sort NULL differently.
    """

    __abstract__ = True

    run_id: Mapped[RunKey]
    protocol: Mapped[str] = mapped_column(primary_key=True)
    side: Mapped[str] = mapped_column(primary_key=True)
    dataset_id: Mapped[int]
    model: Mapped[str]
    seed_group: Mapped[str]
    """Shared by the runs that differ only by seed."""
    training_seconds: Mapped[float]
    parameter_count: Mapped[Count]
    valid_mrr: Mapped[float]
    """A typed or listed view's own; else filtered and of both sides. Those below are of test."""
    mrr: Mapped[float]
    mr: Mapped[float]
    hits_at_1: Mapped[float]
    hits_at_3: Mapped[float]
    hits_at_10: Mapped[float]
    accuracy: Mapped[float] = mapped_column(server_default="-1")
    """This and the next three need false triples, and are the same in every view."""
    f1: Mapped[float] = mapped_column(server_default="-1")
    auroc: Mapped[float] = mapped_column(server_default="-1")
    average_precision: Mapped[float] = mapped_column(server_default="-1")


class Standing(Line):
    """A succeeded run's line."""

    __tablename__ = "standings"
    __table_args__ = _indexes("standings")

    seed: Mapped[Count]
    mrr_margin: Mapped[float]


class GroupStanding(Line):
    """A seed group's means, under the id of its earliest run. Stored so that they have indexes."""

    __tablename__ = "group_standings"
    __table_args__ = _indexes("group_standings")


class StandingCount(Base):
    """A leaderboard's total, at the same cost for any number of runs."""

    __tablename__ = "standing_counts"

    dataset_id: Mapped[int] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    model: Mapped[str] = mapped_column(primary_key=True)
    runs: Mapped[int]
    groups: Mapped[int]
