from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import Base, Count, Created, Json, JsonList, RunKey


class Result(Base):
    """A succeeded run's evaluation on one split."""

    __tablename__ = "results"

    run_id: Mapped[RunKey]
    split: Mapped[str] = mapped_column(primary_key=True)
    triples: Mapped[Count]
    unseen: Mapped[Count]
    per_relation: Mapped[JsonList] = mapped_column(deferred=True)
    per_kind: Mapped[JsonList] = mapped_column(deferred=True)
    ranks: Mapped[bytes] = mapped_column(deferred=True)


class Epoch(Base):
    __tablename__ = "epochs"

    run_id: Mapped[RunKey]
    epoch: Mapped[int] = mapped_column(primary_key=True)
    loss: Mapped[float | None]
    seconds: Mapped[float]
    valid: Mapped[Json | None]
    improved: Mapped[bool]
    reported: Mapped[Json | None]
    """The figures other than the loss that a self-reported run gave."""


class LogLine(Base):
    __tablename__ = "log_lines"

    run_id: Mapped[RunKey]
    number: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[Created]
    text: Mapped[str]
