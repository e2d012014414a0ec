from sqlalchemy.orm import Mapped, mapped_column

from kgmodels_store.tables.base import NEVER_REUSE_IDS, Base, Count, Created, Id, JsonList


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    pid: Mapped[int]
    device: Mapped[str]
    device_note: Mapped[str | None]
    models: Mapped[JsonList] = mapped_column(server_default="[]")
    memory_bytes: Mapped[Count]
    gpu_memory_bytes: Mapped[Count | None]
    started_at: Mapped[Created]
    seen_at: Mapped[float]
    expires_at: Mapped[float]


class Token(Base):
    __tablename__ = "tokens"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[Id]
    name: Mapped[str]
    sha256: Mapped[str] = mapped_column(unique=True)
    can_write: Mapped[bool]
    created_at: Mapped[Created]
    revoked_at: Mapped[float | None]


class Revision(Base):
    """One row. See `kgmodels_store.storage.revision`."""

    __tablename__ = "revision"

    id: Mapped[Id]
    number: Mapped[Count]
