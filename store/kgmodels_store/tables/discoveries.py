from typing import Literal

from sqlalchemy import JSON, ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS
from kgmodels_store.tables.jobs import Job


class Discovery(Job):
    """A search for one run's most plausible missing facts. The facts are an artifact of the run."""

    __tablename__ = "discoveries"
    __table_args__ = (Index(None, "status", "id"), NEVER_REUSE_IDS)

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    n: Mapped[int]
    relation: Mapped[str | None]
    candidates: Mapped[Literal["all", "seen"] | list[str]] = mapped_column(JSON)
    heads: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    type: Mapped[str | None]
    newest_facts: Mapped[bool] = mapped_column(server_default=false())
    """It searches the dataset's newest facts, and not those that the run was trained on."""
    found: Mapped[int | None]
    best_confidence: Mapped[float | None]
