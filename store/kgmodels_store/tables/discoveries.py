from typing import Literal

from sqlalchemy import JSON, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Created, Id

DiscoveryStatus = Literal["queued", "running", "succeeded", "failed"]


class Discovery(Base):
    """A search for one run's most plausible missing facts. The facts are an artifact of the run."""

    __tablename__ = "discoveries"
    __table_args__ = (Index(None, "status", "id"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    n: Mapped[int]
    relation: Mapped[str | None]
    candidates: Mapped[Literal["all", "seen"] | list[str]] = mapped_column(JSON)

    status: Mapped[DiscoveryStatus] = mapped_column(Text, default="queued")
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    worker: Mapped[str | None]
    lease_expires_at: Mapped[float | None]
    progress: Mapped[float] = mapped_column(default=0.0)
    found: Mapped[int | None]
    error: Mapped[str | None]
    created_at: Mapped[Created]
    finished_at: Mapped[float | None]
