"""A dataset's newest facts: its newest version with its pending changes, and freezing the two."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kgmodels.graph import Graph
from kgmodels.graph.changes import Changes, changed, with_rejected_as_false
from kgmodels.graph.drift import Movement, movement
from kgmodels.graph.wording import count
from kgmodels_store.datasets import datasets, graphs, pending
from kgmodels_store.datasets.datasets import Frozen, Parent
from kgmodels_store.errors import SupersededError
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Dataset


def freeze(database: Database, reference: int | str) -> Dataset:
    """The version to train on. For a bare name with pending changes that is a new one."""
    while True:
        with database.read() as session:
            version = datasets.get(session, reference)
            listed = pending.listed(session, version.name)
        if not listed.rows or not datasets.is_bare_name(str(reference)):
            return version
        earlier = datasets.load_graph(database, version.id)
        graph = with_rejected_as_false(changed(earlier, listed.changes))
        graph = replace(graph, notes=tuple(_describe(graph, listed.changes)))
        parent = Parent(version.version, version.version, Frozen(listed, earlier), from_files=False)
        with suppress(SupersededError):  # Another request froze them first.
            return datasets.create(database, version.name, graph, parent)


@contextmanager
def updating(database: Database, reference: int | str) -> Iterator[tuple[str, Parent, Path]]:
    """The name, and the saved graph that an update from files begins from.

    That of the newest version has the pending changes, which the update then freezes.
    """
    with database.read() as session:
        version = datasets.get(session, reference)
        parent = Parent(version.version, datasets.get(session, version.name).version)
        listed = pending.listed(session, version.name)
    if not listed.rows or parent.version != parent.newest:
        with graphs.unpacked(database, version.id) as folder:
            yield version.name, parent, folder
        return
    earlier = datasets.load_graph(database, version.id)
    with TemporaryDirectory(prefix="kgmodels-") as temporary:
        changed(earlier, listed.changes).save(Path(temporary))
        yield version.name, replace(parent, frozen=Frozen(listed, earlier)), Path(temporary)


def moved(database: Database, dataset_id: int) -> Movement:
    """How far the newest facts are from a version, such as the one that a run was trained on.

    Two versions are compared once, and pending changes only counted, so this may be asked often.
    """
    with database.read() as session:
        version = datasets.get(session, dataset_id)
        newest, counts = datasets.get(session, version.name), pending.counts(session, version.name)
    between = _between(database, version.id, newest.id)
    return Movement(
        between.facts, between.added + counts["add"], between.removed + counts["remove"]
    )


@lru_cache(maxsize=256)
def _between(database: Database, earlier_id: int, later_id: int) -> Movement:
    earlier: Graph = datasets.load_graph(database, earlier_id)
    return movement(
        earlier, earlier if later_id == earlier_id else datasets.load_graph(database, later_id)
    )


def _describe(graph: Graph, changes: Changes) -> Iterator[str]:
    parts = {"added": changes.add, "removed": changes.remove, "rejected": changes.reject}
    told = ", ".join(f"{count(len(facts), 'fact')} {how}" for how, facts in parts.items() if facts)
    yield f"Made from the pending changes: {told}."
    if graph.split_by == "time" and changes.add:
        yield (
            "The added facts have no date, so they are trained on even if they are later than "
            "valid and test. Add dated facts from a file to keep the split by time."
        )
