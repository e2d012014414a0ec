"""Which workers are alive, and what they can do."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from kgmodels_store.tables import Discovery, Refit, RequestedDevice, Run, Worker
from kgmodels_store.tables.clock import Now

FORGOTTEN_AFTER_SECONDS = 24 * 3600
NEVER = 0.0
"""The `seen_at` of a worker that is still starting. Only `is_starting` takes notice of those."""


class Identity(BaseModel):
    name: str
    host: str
    pid: int
    device: str
    device_note: str | None = Field(None, description="Why it does not use its machine's GPU.")
    memory_bytes: int
    gpu_memory_bytes: int | None
    models: list[str] = Field(description="The models that it has installed.")

    @property
    def has_gpu(self) -> bool:
        return self.gpu_memory_bytes is not None


@dataclass(frozen=True)
class WorkerState:
    worker: Worker
    alive: bool
    run_id: int | None
    discovery_id: int | None
    refit_run_id: int | None

    @property
    def busy(self) -> bool:
        return bool(self.run_id or self.discovery_id or self.refit_run_id)


def announce(session: Session, name: str, device: str, seconds: float) -> None:
    """Say that this worker should report within `seconds`. It replaces any earlier of its name."""
    forget(session, name)
    unknown = {"host": "", "pid": 0, "memory_bytes": 0}
    session.add(
        Worker(name=name, device=device, seen_at=NEVER, expires_at=Now() + seconds, **unknown)
    )


def report(session: Session, identity: Identity, seconds: float) -> None:
    """Say that this worker is alive, for the next `seconds`."""
    session.merge(Worker(**identity.model_dump(), seen_at=Now(), expires_at=Now() + seconds))


def forget(session: Session, name: str) -> None:
    """Remove this worker, and any that have been silent for a day."""
    long_gone = Worker.expires_at < Now() - FORGOTTEN_AFTER_SECONDS
    gone = delete(Worker).where((Worker.name == name) | long_gone)
    session.execute(gone, execution_options={"synchronize_session": False})


def listing(session: Session) -> Sequence[WorkerState]:
    held = (
        select(func.max(column)).filter_by(status="running", worker=Worker.name).scalar_subquery()
        for column in (Run.id, Discovery.id, Refit.run_id)
    )
    query = select(Worker, Worker.expires_at > Now(), *held).order_by(Worker.name)
    return [WorkerState(*row) for row in session.execute(query.where(Worker.seen_at != NEVER))]


def is_starting(session: Session, device: RequestedDevice) -> bool:
    """Whether a worker that may take a run which asks for `device` is on its way."""
    query = select(Worker.device).where(Worker.seen_at == NEVER, Worker.expires_at > Now())
    return any(device != "cuda" or its_own != "cpu" for its_own in session.scalars(query))


def is_alive_on(session: Session, host: str) -> bool:
    return any(seen.alive and seen.worker.host == host for seen in listing(session))


def can_take(worker: Identity | Worker, device: RequestedDevice, needed_models: str = "") -> bool:
    has_device = device != "cuda" or worker.gpu_memory_bytes is not None
    return has_device and set(needed_models.split()) <= set(worker.models)


def able(
    states: Sequence[WorkerState], device: RequestedDevice, models: str = ""
) -> list[WorkerState]:
    """The live workers that could take a job with these needs."""
    return [seen for seen in states if seen.alive and can_take(seen.worker, device, models)]


def largest_memory(session: Session, device: RequestedDevice) -> int | None:
    """The most memory that a live worker could give such a run, if any is alive."""
    workers = [state.worker for state in able(listing(session), device)]
    sizes = [
        w.memory_bytes if device == "cpu" else w.gpu_memory_bytes or w.memory_bytes for w in workers
    ]
    return max(sizes, default=None)
