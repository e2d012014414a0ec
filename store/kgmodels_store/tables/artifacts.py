from typing import Literal

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Count, Created, Id


class Artifact(Base):
    """A folder of files that belongs to a run or a dataset: a model, a resume state, a graph."""

    __tablename__ = "artifacts"
    __table_args__ = (Index(None, "dataset_id", "run_id", "state"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    # Deleting the owner only orphans its artifacts. Their chunks go in short transactions later.
    run_id: Mapped[int | None] = mapped_column(
        ForeignKey("runs.id", ondelete="SET NULL"), index=True
    )
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"))
    name: Mapped[str]
    state: Mapped[Literal["writing", "complete", "discarded"]] = mapped_column(Text)
    size: Mapped[Count | None]
    sha256: Mapped[str | None]
    created_at: Mapped[Created]


class Chunk(Base):
    __tablename__ = "chunks"

    artifact_id: Mapped[int] = mapped_column(
        ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    file: Mapped[str]
    data: Mapped[bytes]
