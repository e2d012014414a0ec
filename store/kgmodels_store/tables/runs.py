from typing import Literal

from sqlalchemy import ForeignKey, Index, Text, false, text
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Count, CreatedBy, Json, RunKey
from kgmodels_store.tables.datasets import Alias, Dataset
from kgmodels_store.tables.jobs import Job
from kgmodels_store.tables.refits import Refit

Phase = Literal[
    "preparing", "encoding", "training", "reranking", "evaluating", "finishing", "saving"
]
Origin = Literal["trained", "published", "imported", "self_reported"]
HAS_NOTES = text("notes <> ''")  # A partial index serves only a query with this very text.


class Run(Job):
    __tablename__ = "runs"
    __table_args__ = (
        Index(None, "status", "id"),
        Index(None, "dataset_id", "id"),
        Index(None, "created_by", "id"),
        Index(None, "dataset_id", "status", "id"),
        *(Index(None, "dataset_id", name) for name in ("model", "recipe", "device_name")),
        Index("ix_runs_noted", "id", sqlite_where=HAS_NOTES, postgresql_where=HAS_NOTES),
        Index(None, "sweep_id", "trial", unique=True),
        NEVER_REUSE_IDS,
    )

    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    origin: Mapped[Origin] = mapped_column(Text, default="trained", server_default="trained")
    model: Mapped[str]
    recipe: Mapped[str]
    overrides: Mapped[Json]
    config: Mapped[Json]
    """Every setting, resolved at submission, so that later defaults cannot change the run."""
    extends: Mapped[int | None]
    """The run whose last state this one starts from."""
    start_from: Mapped[int | None]
    """The run, of any dataset, whose best weights this one starts from."""
    notes: Mapped[str] = mapped_column(default="")
    created_by: Mapped[CreatedBy]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    request_digest: Mapped[str | None]
    sweep_id: Mapped[int | None]
    trial: Mapped[int | None]
    """Its number within the sweep, from 1."""
    prunable: Mapped[bool] = mapped_column(server_default=false())

    pruned: Mapped[bool] = mapped_column(server_default=false())
    """Cancelled by its sweep, for lagging behind the other trials."""
    refit_deferred: Mapped[bool] = mapped_column(server_default=false())
    """As a trial, it left out the refit or the confidence that its settings ask for."""

    phase: Mapped[Phase | None] = mapped_column(Text)
    epoch: Mapped[int] = mapped_column(default=0)
    best_epoch: Mapped[int | None]
    training_seconds: Mapped[float] = mapped_column(default=0.0)
    """By the worker's clock, which an extension takes over from the run that it extends."""
    inherited_seconds: Mapped[float] = mapped_column(server_default="0")
    """What else the runs that it is built on took to train."""
    ancestor_seconds: Mapped[Json] = mapped_column(server_default="{}", deferred=True)
    """By id, the time that each of them added. It outlasts them, to count a shared one once."""
    parameter_count: Mapped[Count | None]
    device_name: Mapped[str | None]
    versions: Mapped[Json | None]
    metrics: Mapped[Json | None]
    reported: Mapped[Json | None]
    """A self-reported run's final figures. They stay apart from `metrics`, which we measure."""
    classification: Mapped[Json | None]
    """By split, the figures for true or false, if the dataset has false triples."""
    details: Mapped[Json | None] = mapped_column(deferred=True)
    """What the model says of itself, such as an ensemble's chosen weights."""
    freed_at: Mapped[float | None]
    """When retention took its model and its state."""

    dataset: Mapped[Dataset] = relationship(lazy="selectin")
    refit: Mapped[Refit | None] = relationship(lazy="selectin", viewonly=True)
    aliases: Mapped[list[Alias]] = relationship(
        primaryjoin="and_(Alias.run_id == Run.id, Alias.is_current)",
        lazy="selectin",
        viewonly=True,
        order_by=Alias.name,
    )
    tags: Mapped[list["Tag"]] = relationship(
        lazy="selectin", cascade="all, delete-orphan", order_by="Tag.name"
    )

    @property
    def valid_mrr(self) -> float | None:
        valid = (self.metrics or {}).get("valid")
        return valid["filtered"]["both"]["mrr"] if valid else None

    @hybrid_property
    def total_seconds(self) -> float:
        """The training time that users see: all that it took to make this model."""
        return self.training_seconds + self.inherited_seconds


class Tag(Base):
    __tablename__ = "tags"
    __table_args__ = (Index(None, "name", "run_id"),)

    run_id: Mapped[RunKey]
    name: Mapped[str] = mapped_column(primary_key=True)


class Need(Base):
    """A run reads another while it trains: an ensemble its members, an extension its start."""

    __tablename__ = "needs"

    run_id: Mapped[RunKey]
    needed_id: Mapped[int] = mapped_column(primary_key=True, index=True)
