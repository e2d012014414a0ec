from typing import Literal

from sqlalchemy import Text, false
from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import Base, Created, Id

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
RequestedDevice = Literal["auto", "cpu", "cuda"]
Failure = Literal["diverged", "refused", "out_of_memory", "disk_full", "killed", "hung", "crashed"]

UNFINISHED: tuple[Status, ...] = ("queued", "running")


class Job(Base):
    """The columns of every kind of work that waits for a worker, which then holds it by a lease."""

    __abstract__ = True

    id: Mapped[Id]
    device: Mapped[RequestedDevice] = mapped_column(Text, default="auto", server_default="auto")
    needed_models: Mapped[str] = mapped_column(server_default="")
    """The names of the models that its worker must have installed, with spaces between them."""

    status: Mapped[Status] = mapped_column(Text, default="queued")
    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by every claim. A write that names an older attempt is refused."""
    crashes: Mapped[int] = mapped_column(default=0)
    worker: Mapped[str | None]
    lease_expires_at: Mapped[float | None]
    cancel_requested: Mapped[bool] = mapped_column(default=False, server_default=false())
    progress: Mapped[float] = mapped_column(default=0.0)
    failure: Mapped[Failure | None] = mapped_column(Text)
    error: Mapped[str | None]

    created_at: Mapped[Created]
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]
