"""What users do with discoveries, the searches for a graph's missing facts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kgmodels_store import artifacts, revision, runs
from kgmodels_store.artifacts import Slot
from kgmodels_store.database import Database
from kgmodels_store.errors import ConflictError, NotFoundError, QueueFullError
from kgmodels_store.paging import Window, page
from kgmodels_store.tables import Discovery

FACTS_FILE = "facts.parquet"


def submit(session: Session, discovery: Discovery, max_waiting: int) -> Discovery:
    revision.lock(session)  # Keeps the run from being deleted meanwhile.
    runs.get_succeeded(session, discovery.run_id)
    queued = select(func.count()).where(Discovery.status == "queued")
    if session.scalars(queued).one() >= max_waiting:
        raise QueueFullError(
            f"{max_waiting} discoveries are waiting. "
            "Wait, delete some, or raise KGMODELS_MAX_QUEUE_LENGTH."
        )
    session.add(discovery)
    session.flush()
    return discovery


def get(session: Session, discovery_id: int, *, lock: bool = False) -> Discovery:
    discovery = session.get(Discovery, discovery_id, with_for_update=lock or None)
    if discovery is None:
        raise NotFoundError(f"There is no discovery {discovery_id}.")
    return discovery


def listing(session: Session, run_id: int, window: Window) -> tuple[Sequence[Discovery], int]:
    its_own = select(Discovery).where(Discovery.run_id == runs.get(session, run_id).id)
    return page(session, its_own.order_by(Discovery.id.desc()), window)


def delete(session: Session, discovery_id: int) -> None:
    """A job that is working on it notices, and stops."""
    discovery = get(session, discovery_id, lock=True)
    artifacts.discard(session, facts_slot(discovery))
    session.delete(discovery)


@contextmanager
def facts_file(database: Database, discovery_id: int) -> Iterator[Path]:
    with database.read() as session:
        discovery = get(session, discovery_id)
    with artifacts.unpacked(database, facts_slot(discovery)) as folder:
        if folder is None:
            raise ConflictError(f"Discovery {discovery_id} is {discovery.status}: it has no facts.")
        yield folder / FACTS_FILE


def facts_slot(discovery: Discovery) -> Slot:
    return Slot(f"discovery {discovery.id}", run_id=discovery.run_id)
