"""Where a version's graph is kept: whole, or as its difference from an earlier whole one.

A difference is always from a whole graph, never from another difference, so reading a version
takes two artifacts at most, however long its history is.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.graph.differences import apply_difference, write_difference
from kgmodels_store.errors import NotFoundError
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Draft, Slot
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Artifact, Dataset

LARGEST_DIFFERENCE = 0.25
"""As a share of the whole graph's bytes. Past it, the version is stored whole."""


@dataclass(frozen=True)
class Written:
    draft: Draft
    base_id: int | None
    """The artifact that it is a difference from, if it is one."""

    def has_lost_its_base(self, session: Session) -> bool:
        owner = select(Artifact.dataset_id).filter_by(id=self.base_id)
        return self.base_id is not None and session.scalar(owner) is None

    def publish(self, session: Session, dataset: Dataset) -> None:
        dataset.base_artifact_id = self.base_id
        artifacts.publish(session, self.draft, _slot(dataset.id))


def write(database: Database, folder: Path, parent_id: int | None) -> Written:
    """Store a saved graph for `publish`. `parent_id` is the version that it was made from."""
    if parent_id is not None:
        with _folder() as base, _folder() as difference:
            with database.read() as session:
                own, earlier = _artifacts(session, parent_id)
                base_id = (earlier or own).id
                artifacts.unpack(session, earlier or own, base)
            write_difference(base, folder, difference)
            if _bytes(difference) <= LARGEST_DIFFERENCE * _bytes(folder):
                return Written(artifacts.write(database.write, difference, "graph"), base_id)
    return Written(artifacts.write(database.write, folder, "graph"), None)


@contextmanager
def unpacked(database: Database, dataset_id: int) -> Iterator[Path]:
    """The saved graph, as a temporary folder."""
    with _folder() as folder, _folder() as difference:
        with database.read() as session:
            own, base = _artifacts(session, dataset_id)
            artifacts.unpack(session, base or own, folder)
            if base:
                artifacts.unpack(session, own, difference)
        if base:
            apply_difference(folder, difference, folder)
        yield folder


def hand_on(session: Session, dataset: Dataset) -> None:
    """Before a version is deleted, give what it holds for other versions to one of them."""
    holds = select(Artifact, Dataset.id).join(Dataset, Dataset.base_artifact_id == Artifact.id)
    query = holds.where(Artifact.dataset_id == dataset.id, Dataset.id != dataset.id)
    for artifact, heir in session.execute(query.order_by(Dataset.id.desc()).limit(1)).all():
        artifact.name, artifact.dataset_id = "earlier graph", heir
    session.flush()


def _artifacts(session: Session, dataset_id: int) -> tuple[Artifact, Artifact | None]:
    """The version's own, and the whole graph that this is a difference from, if it is one."""
    own = artifacts.find(session, _slot(dataset_id))
    if own is None:
        raise NotFoundError(f"Dataset {dataset_id} has been deleted.")
    base_id = session.get_one(Dataset, dataset_id).base_artifact_id
    return own, session.get_one(Artifact, base_id) if base_id else None


def _slot(dataset_id: int) -> Slot:
    return Slot("graph", dataset_id=dataset_id)


@contextmanager
def _folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="kgmodels-") as folder:
        yield Path(folder)


def _bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir())
