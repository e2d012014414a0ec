from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import Base, Count, RunKey

SORTABLE = (
    "valid_mrr",
    "mrr",
    "mr",
    "hits_at_1",
    "hits_at_3",
    "hits_at_10",
    "training_seconds",
    "parameter_count",
)
_VIEW = ("dataset_id", "protocol", "side")


class Standing(Base):
    """A succeeded run's line in one view of the leaderboard: raw or filtered, and a side.

    A figure of an empty split is -1, since the two databases sort NULL differently.
    """

    __tablename__ = "standings"
    __table_args__ = (
        *(Index(f"ix_standings_{column}", *_VIEW, column, "run_id") for column in SORTABLE),
        Index("ix_standings_model", *_VIEW, "model", "valid_mrr", "run_id"),
    )

    run_id: Mapped[RunKey]
    protocol: Mapped[str] = mapped_column(primary_key=True)
    side: Mapped[str] = mapped_column(primary_key=True)
    dataset_id: Mapped[int]
    model: Mapped[str]
    seed: Mapped[Count]
    seed_group: Mapped[str] = mapped_column(index=True)
    """Shared by the runs that differ only by seed."""
    training_seconds: Mapped[float]
    parameter_count: Mapped[Count]
    valid_mrr: Mapped[float]
    """Filtered and of both sides in every view. The figures below are of the test split."""
    mrr: Mapped[float]
    mrr_margin: Mapped[float]
    mr: Mapped[float]
    hits_at_1: Mapped[float]
    hits_at_3: Mapped[float]
    hits_at_10: Mapped[float]


class StandingCount(Base):
    """A leaderboard's total, at the same cost for any number of runs."""

    __tablename__ = "standing_counts"

    dataset_id: Mapped[int] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    model: Mapped[str] = mapped_column(primary_key=True)
    runs: Mapped[int]
