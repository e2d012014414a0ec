from typing import Literal

from sqlalchemy import ForeignKey, Text, UniqueConstraint, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kgmodels.graph import GraphStats
from kgmodels_store.tables.base import (
    NEVER_REUSE_IDS,
    Base,
    Count,
    Created,
    CreatedBy,
    Id,
    Json,
    JsonList,
)

MoveKind = Literal["set", "promoted", "rolled_back"]


class DatasetName(Base):
    """It outlives its versions, so that `name@version` never comes to mean another graph."""

    __tablename__ = "dataset_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    last_version: Mapped[int]
    edition: Mapped[Count] = mapped_column(server_default="0")
    """Rises whenever the name's newest facts change."""


class Dataset(Base):
    """One immutable version of a named graph. The graph itself is an artifact."""

    __tablename__ = "datasets"
    __table_args__ = (UniqueConstraint("name", "version"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    name: Mapped[str]
    version: Mapped[int]
    fingerprint: Mapped[str]
    entities: Mapped[Count]
    relations: Mapped[Count]
    train: Mapped[Count]
    valid: Mapped[Count]
    test: Mapped[Count]
    described: Mapped[Count]
    notes: Mapped[JsonList]
    details: Mapped[Json] = mapped_column(default=dict)
    """What was worked out from the graph when it was stored."""
    base_artifact_id: Mapped[int | None]
    """If its own artifact is only a difference, the whole graph that it differs from."""
    created_at: Mapped[Created]
    created_by: Mapped[CreatedBy]

    @property
    def title(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def stats(self) -> GraphStats:
        counts = self.entities, self.relations, self.train, self.valid, self.test, self.described
        return GraphStats(*counts, inference=self.details.get("inference", 0))


class Alias(Base):
    """The run of one version that an alias, such as `champion`, names or last named."""

    __tablename__ = "aliases"

    dataset_id: Mapped[int] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    is_current: Mapped[bool] = mapped_column(server_default=true())
    """False once the alias has moved to a run of another version."""

    dataset: Mapped[Dataset] = relationship()


class AliasMove(Base):
    __tablename__ = "alias_moves"

    id: Mapped[Id]
    dataset: Mapped[str] = mapped_column(index=True)
    name: Mapped[str]
    run_id: Mapped[int | None]
    """None when the alias was removed. No foreign key: history outlives the run."""
    at: Mapped[Created]
    created_by: Mapped[CreatedBy]
    how: Mapped[MoveKind] = mapped_column(Text, server_default="set")
