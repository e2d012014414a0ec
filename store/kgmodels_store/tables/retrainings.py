from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import Base, Created, CreatedBy


class Retraining(Base):
    """A dataset's standing order to train its champion's configuration again as it changes."""

    __tablename__ = "retrainings"

    dataset: Mapped[str] = mapped_column(primary_key=True)
    after: Mapped[float]
    """How much change it waits for: a share of the facts below 1, else a count."""
    promote: Mapped[bool]
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"))
    """The run that it has started and not yet judged."""
    last_version: Mapped[int] = mapped_column(default=0)
    """The version that it last retrained on. Whatever came of that, change counts from there."""
    error: Mapped[str | None]
    """Why no run could be started. It then waits to be set again."""
    created_by: Mapped[CreatedBy]
    created_at: Mapped[Created]
