"""Folders of files kept in the database, so that workers need no shared disk.

A folder is written in short transactions, invisible, and then published in one. A crash at any
point leaves the previous folder of that name in place.

Tensors are written from where they lie to a file, and a resumed run fills its weights in place, so
memory never holds a second copy of them. Only a graph's triples are converted on the way, at 12
bytes each.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import ColumnElement, and_, delete, insert, or_, select, update
from sqlalchemy.orm import Session

from kgmodels.errors import CheckpointError
from kgmodels_store.settings import MIB
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Artifact, Chunk
from kgmodels_store.tables.clock import Now

CHUNK_BYTES = 4 * MIB
ABANDONED_AFTER_SECONDS = 3600

Transaction = Callable[[], AbstractContextManager[Session]]


@dataclass(frozen=True)
class Slot:
    """Where an artifact goes: its name and its owner."""

    name: str
    run_id: int | None = None
    dataset_id: int | None = None

    def holds(self) -> ColumnElement[bool]:
        return and_(
            Artifact.name == self.name,
            Artifact.run_id == self.run_id,
            Artifact.dataset_id == self.dataset_id,
        )


@dataclass(frozen=True)
class Draft:
    id: int
    size: int
    sha256: str


def write(transaction: Transaction, folder: Path, name: str, run_id: int | None = None) -> Draft:
    """Store a folder for `publish`. A draft of `run_id` is discarded when its attempt ends."""
    with transaction() as session:
        if run_id is not None:
            discard_drafts(session, run_id, Artifact.name == name)
        artifact = Artifact(name=name, run_id=run_id, state="writing")
        session.add(artifact)
    digest, size = hashlib.sha256(), 0
    for position, (file, data) in enumerate(_chunks(folder)):
        digest.update(file.encode())
        digest.update(data)
        size += len(data)
        row = {"artifact_id": artifact.id, "position": position, "file": file, "data": data}
        with transaction() as session:
            session.execute(insert(Chunk), row)
    return Draft(artifact.id, size, digest.hexdigest())


def publish(session: Session, draft: Draft, slot: Slot) -> None:
    """Put the draft in its slot, in place of whatever was there."""
    discard(session, slot)
    artifact = session.get(Artifact, draft.id, with_for_update=True)
    if artifact is None or artifact.state != "writing":
        raise CheckpointError(f"Storing the {slot.name} was given up as too slow. Try again.")
    artifact.name, artifact.run_id, artifact.dataset_id = slot.name, slot.run_id, slot.dataset_id
    artifact.state, artifact.size, artifact.sha256 = "complete", draft.size, draft.sha256


def find(session: Session, slot: Slot) -> Artifact | None:
    return session.scalar(select(Artifact).where(slot.holds(), Artifact.state == "complete"))


@contextmanager
def unpacked(database: Database, slot: Slot) -> Iterator[Path | None]:
    """The artifact as a temporary folder, checked against its digest; None for an empty slot."""
    with TemporaryDirectory(prefix="kgmodels-") as folder:
        with database.read() as session:
            artifact = find(session, slot)
            if artifact:
                unpack(session, artifact, Path(folder))
        yield Path(folder) if artifact else None


def discard(session: Session, slot: Slot) -> None:
    _discard(session, slot.holds(), Artifact.state == "complete")


def discard_drafts(session: Session, run_id: int, *which: ColumnElement[bool]) -> None:
    _discard(session, Artifact.run_id == run_id, Artifact.state == "writing", *which)


def collect(database: Database) -> int:
    """Delete what was replaced, orphaned or never finished, and return how many there were."""
    unowned = and_(Artifact.run_id.is_(None), Artifact.dataset_id.is_(None))
    abandoned = Artifact.created_at < Now() - ABANDONED_AFTER_SECONDS
    is_garbage = and_(unowned, or_(Artifact.state != "writing", abandoned))
    with database.read() as session:
        garbage = session.scalars(select(Artifact.id).where(is_garbage)).all()
    for artifact_id in garbage:
        with database.write() as session:
            _discard(session, Artifact.id == artifact_id, is_garbage)
        while _delete_some(database, artifact_id):
            pass
    return len(garbage)


def _discard(session: Session, *which: ColumnElement[bool]) -> None:
    gone = update(Artifact).where(*which).values(state="discarded", run_id=None, dataset_id=None)
    session.execute(gone, execution_options={"synchronize_session": False})


def _delete_some(database: Database, artifact_id: int) -> bool:
    """Delete a few chunks, or the artifact once it has none. Return whether there is more."""
    with database.write() as session:
        artifact = session.get(Artifact, artifact_id, with_for_update={"skip_locked": True})
        if artifact is None or artifact.state != "discarded":
            return False
        its_own = Chunk.artifact_id == artifact_id
        some = session.scalars(select(Chunk.position).where(its_own).limit(16)).all()
        if some:
            session.execute(delete(Chunk).where(its_own, Chunk.position.in_(some)))
        else:
            session.delete(artifact)
        return bool(some)


def _chunks(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.iterdir()):
        with path.open("rb") as file:
            yield path.name, file.read(CHUNK_BYTES)  # Even an empty file gets a row.
            while data := file.read(CHUNK_BYTES):
                yield path.name, data


def unpack(session: Session, artifact: Artifact, folder: Path) -> None:
    digest = hashlib.sha256()
    its_own = Chunk.artifact_id == artifact.id
    index = select(Chunk.position, Chunk.file).where(its_own).order_by(Chunk.position)
    for position, file in session.execute(index).all():
        data = session.scalars(select(Chunk.data).where(its_own, Chunk.position == position)).one()
        digest.update(file.encode())
        digest.update(data)
        with (folder / Path(file).name).open("ab") as target:
            target.write(data)
    if digest.hexdigest() != artifact.sha256:
        raise CheckpointError(
            f"The stored {artifact.name} does not match its checksum. "
            "Restore the database from a backup, or make it again."
        )
