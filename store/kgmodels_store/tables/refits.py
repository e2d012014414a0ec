from typing import Literal

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS
from kgmodels_store.tables.jobs import Job

RefitSplits = Literal["all", "drawn", "none"]
REFIT_SETTING: dict[RefitSplits, bool | None] = {"all": True, "drawn": None, "none": False}
"""The value of a run's setting `refit` that means the same."""


class Refit(Job):
    """Replaces the model that a succeeded run answers with. Only a run's latest is kept."""

    __tablename__ = "refits"
    __table_args__ = (Index(None, "status", "id"), NEVER_REUSE_IDS)

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), unique=True)
    splits: Mapped[RefitSplits] = mapped_column(Text)
    confidence: Mapped[bool]
