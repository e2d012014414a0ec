"""Named graphs and their immutable versions."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.graph import Graph
from kgmodels.graph.changes import Fact
from kgmodels.graph.saved import SavedGraph
from kgmodels_store import activity
from kgmodels_store.datasets import decided, graphs, pending
from kgmodels_store.errors import NotFoundError, SupersededError, UnrelatedGraphError
from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import LARGEST_ID, Dataset, DatasetName, Verdict


@dataclass(frozen=True)
class Frozen:
    """The pending changes that a new version holds, and the graph that they were pending on."""

    changes: pending.Listed
    earlier: Graph


@dataclass(frozen=True)
class Parent:
    """The version that an update began from, and the newest one at that time."""

    version: int
    newest: int
    frozen: Frozen | None = None
    from_files: bool = True


def create(
    database: Database,
    name: str,
    graph: Graph | SavedGraph,
    parent: Parent | None = None,
    *,
    replace: bool = False,
) -> Dataset:
    """Store a graph as the next version of `name`: all of it, or nothing.

    It must resemble the newest version, unless it is an update or is meant to `replace` that.
    Pending changes that it does not hold stay pending.
    """
    if isinstance(graph, Graph):
        with TemporaryDirectory(prefix="kgmodels-") as folder:
            saved = SavedGraph.of(graph, Path(folder))
            return create(database, name, saved, parent, replace=replace)
    must_resemble = not (replace or parent)
    if parent and not parent.from_files:
        return _store(database, name, graph, parent, must_resemble, {"only_pending": True}, {})
    is_update = parent is not None and parent.version == parent.newest
    with decided.upheld(database, name, graph, is_update=is_update) as (upheld, overruled):
        uploaded = {} if upheld is graph else {"uploaded": _digest(graph)}
        return _store(database, name, upheld, parent, must_resemble, uploaded, overruled)


def _store(
    database: Database,
    name: str,
    graph: SavedGraph,
    parent: Parent | None,
    must_resemble: bool,
    origin: Mapping[str, object],
    overruled: Mapping[Fact, Verdict],
) -> Dataset:
    compared = _compare_with_newest(database, name, graph) if must_resemble else None
    counts = asdict(graph.stats)
    with database.read() as session:
        parent_id = get(session, f"{name}@{parent.version}").id if parent else None
    details = {
        "inference": counts.pop("inference"),
        "audit": asdict(graph.audit),
        "held_out": graph.held_out,
        "sizes": graph.sizes,
        "negatives": graph.negatives,
        "extras": asdict(graph.extras),
        "parent_version": parent and parent.version,
        **origin,
    }
    written = graphs.write(database, graph.folder, parent_id)
    dataset = Dataset(
        name=name,
        fingerprint=graph.fingerprint,
        notes=list(graph.notes),
        details=details,
        **counts,
    )
    while True:
        with database.write() as session:
            revision.advance(session)
            newest = _newest(session, name)
            latest = newest and newest.version
            if parent and (latest != parent.newest or written.has_lost_its_base(session)):
                raise SupersededError(
                    f"{name} changed while this update was being read. Send it again, so that the "
                    "other change is not lost."
                )
            if not must_resemble or latest == compared:
                named = session.get(DatasetName, name) or DatasetName(name=name, last_version=0)
                dataset.version = named.last_version = named.last_version + 1
                session.add_all([named, dataset])
                session.flush()
                written.publish(session, dataset)
                if parent and parent.frozen:
                    pending.settle(session, name, parent.frozen.changes, parent.frozen.earlier)
                decided.withdraw(session, name, overruled)
                pending.note_change(session, name)
                facts = dataset.train + dataset.valid + dataset.test
                summary = f"{dataset.title} was created, with {facts:,} facts."
                activity.record(session, "version.created", dataset, summary)
                return dataset
        # Another upload came first. Comparing takes too long to do it while others wait to write.
        compared = _compare_with_newest(database, name, graph)


def _newest(session: Session, name: str) -> Dataset | None:
    named = select(Dataset).where(Dataset.name == name)
    return session.scalar(named.order_by(Dataset.version.desc()).limit(1))


def _compare_with_newest(database: Database, name: str, graph: SavedGraph) -> int | None:
    """Refuse an unrelated graph, and return the version that it was compared with."""
    with database.read() as session:
        newest = _newest(session, name)
    if newest is None:
        return None
    earlier, entities = load_graph(database, newest.id).entities, graph.load().entities
    shared = len(set(earlier.ids).intersection(entities.ids))
    # A graph may grow without bound, but a small excerpt must not stand in for the whole.
    if shared < max(min(len(earlier), len(entities)) / 2, len(earlier) / 10):
        raise UnrelatedGraphError(
            f"This graph has only {shared:,} of the {len(earlier):,} entities of {newest.title}, "
            "so it looks like another one. Give it another name, or pass replace=true to make it "
            "the next version all the same."
        )
    return newest.version


def unchanged(database: Database, name: str, graph: SavedGraph) -> Dataset | None:
    """The newest version of `name`, if it is this very graph, labels and false triples included.

    Versions made only of pending changes are passed over: the same file again must not undo them.
    """
    with database.read() as session:
        named = session.scalars(select(Dataset).filter_by(name=name).order_by(Dataset.id.desc()))
        newest = next((one for one in named.all() if not one.details.get("only_pending")), None)
    if newest and "uploaded" in newest.details:  # Review decisions have changed what was stored.
        return newest if newest.details["uploaded"] == _digest(graph) else None
    if newest is None or newest.fingerprint != graph.fingerprint:
        return None
    sent, stored = graph.load(), load_graph(database, newest.id)
    ours, theirs = (
        (
            some.held_out,
            some.sizes,
            (some.undirected, some.split_by, some.min_weight),
            some.entities.as_json(),
            some.relations.as_json(),
            some.valid_negatives.tobytes(),
            some.test_negatives.tobytes(),
        )
        for some in (sent, stored)
    )
    return newest if ours == theirs and sent.has_details_of(stored) else None


def _digest(graph: SavedGraph) -> str:
    digest = hashlib.sha256()
    for path in sorted(graph.folder.iterdir()):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def as_id(reference: int | str) -> int | None:
    """The id that a reference spells, if any. Names are never all digits."""
    text = str(reference)
    return int(text) if text.isdecimal() and len(text) <= 10 and int(text) <= LARGEST_ID else None


def is_bare_name(reference: str) -> bool:
    """Whether it follows a name from version to version, or else means one of them."""
    return as_id(reference) is None and "@" not in reference


def versions(session: Session, reference: int | str) -> Sequence[Dataset]:
    """What an id, `name@version` or a name refers to: for a name all versions, newest first."""
    name, pinned, version = str(reference).partition("@")
    if (dataset_id := as_id(reference)) is not None:
        query = select(Dataset).where(Dataset.id == dataset_id)
    else:
        query = select(Dataset).where(Dataset.name == name).order_by(Dataset.version.desc())
        if pinned:
            query = query.where(Dataset.version == as_id(version))
    if found := session.scalars(query).all():
        return found
    names = session.scalars(select(Dataset.name).distinct().order_by(Dataset.name).limit(20)).all()
    remedy = f"The datasets are: {', '.join(names)}." if names else "Upload one first."
    raise NotFoundError(f"There is no dataset {str(reference)!r}. {remedy}")


def get(session: Session, reference: int | str) -> Dataset:
    """The version with this id or `name@version`, or the newest with this name."""
    return versions(session, reference)[0]


def listing(
    session: Session, window: Window, created_by: str | None = None
) -> tuple[Sequence[Dataset], int]:
    query = select(Dataset).order_by(Dataset.id.desc())
    return page(session, query.filter_by(created_by=created_by) if created_by else query, window)


def load_graph(database: Database, dataset_id: int) -> Graph:
    with graphs.unpacked(database, dataset_id) as folder:
        return Graph.load(folder)


def with_fingerprint(session: Session, name: str, fingerprint: str) -> Dataset | None:
    same = select(Dataset).where(Dataset.name == name, Dataset.fingerprint == fingerprint)
    return session.scalar(same.order_by(Dataset.version.desc()).limit(1))
