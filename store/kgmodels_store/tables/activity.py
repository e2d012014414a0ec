from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Created, Id, Json

UNANNOUNCED = text("unannounced")  # A partial index serves only a query with this very text.


class Activity(Base):
    """One line of the activity log. It has no foreign keys, since it outlives what it names."""

    __tablename__ = "activity"
    __table_args__ = (
        *(Index(None, name, "id") for name in ("created_by", "action", "dataset", "run_id")),
        Index(
            "ix_activity_unannounced", "id", sqlite_where=UNANNOUNCED, postgresql_where=UNANNOUNCED
        ),
        NEVER_REUSE_IDS,
    )

    id: Mapped[Id]
    at: Mapped[Created]
    created_by: Mapped[str]
    action: Mapped[str]
    summary: Mapped[str]
    dataset: Mapped[str | None]
    dataset_version: Mapped[int | None]
    run_id: Mapped[int | None]
    sweep_id: Mapped[int | None]
    details: Mapped[Json]
    unannounced: Mapped[bool] = mapped_column(default=True)
    """Not yet looked at for the webhooks, whose addresses the writer need not know."""


class Delivery(Base):
    """A line of the log that one webhook has still to receive."""

    __tablename__ = "deliveries"

    webhook: Mapped[str] = mapped_column(primary_key=True)
    """A digest of its address, which is often a secret."""
    activity_id: Mapped[int] = mapped_column(
        ForeignKey("activity.id", ondelete="CASCADE"), primary_key=True
    )
    tries: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[Created]

    activity: Mapped[Activity] = relationship(lazy="selectin")
