"""What belongs to a dataset's name rather than to one version: changes and review decisions."""

import hashlib
import json
from typing import Literal

from sqlalchemy import Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Created, CreatedBy, Id, Json

Action = Literal["add", "remove", "reject"]
Verdict = Literal["accepted", "rejected"]


def fact_key(fact: tuple[str, str, str]) -> str:
    """Three names may be longer than PostgreSQL can index."""
    return hashlib.blake2b(json.dumps(fact).encode(), digest_size=16).hexdigest()


class AboutFact(Base):
    __abstract__ = True

    id: Mapped[Id]
    dataset: Mapped[str]
    key: Mapped[str]
    head: Mapped[str]
    relation: Mapped[str]
    tail: Mapped[str]
    created_by: Mapped[CreatedBy]
    created_at: Mapped[Created]

    @property
    def fact(self) -> tuple[str, str, str]:
        return self.head, self.relation, self.tail


class PendingChange(AboutFact):
    """One triple on which the newest facts differ from the newest version. Never updated."""

    __tablename__ = "pending_changes"
    __table_args__ = (
        UniqueConstraint("dataset", "key"),
        Index(None, "dataset", "id"),
        NEVER_REUSE_IDS,
    )

    action: Mapped[Action] = mapped_column(Text)


class Decision(AboutFact):
    """A reviewer's verdict on a predicted fact."""

    __tablename__ = "decisions"
    __table_args__ = (
        UniqueConstraint("dataset", "key"),
        Index(None, "dataset", "id"),
        NEVER_REUSE_IDS,
    )

    verdict: Mapped[Verdict] = mapped_column(Text)
    note: Mapped[str]
    run_id: Mapped[int | None] = mapped_column(index=True)
    """The run that proposed it. No foreign key: a decision outlives the run."""
    confidence: Mapped[float | None]
    was_known: Mapped[bool]
    """It was a fact already, so accepting it changed nothing, and nor does undoing that."""


class ChangeRequest(Base):
    """What a request with an Idempotency-Key did, kept for a day so that a retry does nothing."""

    __tablename__ = "change_requests"

    key: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str]
    outcome: Mapped[Json]
    created_at: Mapped[Created] = mapped_column(index=True)
