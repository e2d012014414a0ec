from typing import Literal

from pydantic import TypeAdapter
from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.spaces import Space
from kgmodels_store.tables.base import (
    NEVER_REUSE_IDS,
    Base,
    Created,
    CreatedBy,
    Id,
    Json,
    JsonList,
    Validated,
)
from kgmodels_store.tables.datasets import Dataset
from kgmodels_store.tables.jobs import RequestedDevice

SweepStatus = Literal["running", "succeeded", "failed", "cancelled"]


class Sweep(Base):
    """A search over settings. Its trials are the runs that carry its id."""

    __tablename__ = "sweeps"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    dataset_id: Mapped[int] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    name: Mapped[str]
    plan: Mapped[SweepPlan] = mapped_column(Validated(TypeAdapter(SweepPlan)))
    spaces: Mapped[dict[str, Space]] = mapped_column(Validated(TypeAdapter(dict[str, Space])))
    """Each model's space, resolved at submission, so that later defaults cannot change it."""
    device: Mapped[RequestedDevice] = mapped_column(Text)
    tags: Mapped[JsonList]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    request_digest: Mapped[str | None]

    status: Mapped[SweepStatus] = mapped_column(Text, default="running", index=True)
    trials: Mapped[int]
    """How many to make. Lowered to `proposed` when the time or the space runs out."""
    proposed: Mapped[int] = mapped_column(default=0)
    deleted_trials: Mapped[Json] = mapped_column(server_default="{}")
    """By number, what each deleted trial had tried and scored. The run is gone, not its result."""
    seconds_used: Mapped[float] = mapped_column(server_default="0")
    """Of its time budget, when it last stopped."""
    resumed_at: Mapped[float | None]
    error: Mapped[str | None]
    created_at: Mapped[Created]
    created_by: Mapped[CreatedBy]
    finished_at: Mapped[float | None]

    dataset: Mapped[Dataset] = relationship(lazy="selectin")
