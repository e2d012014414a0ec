"""Review decisions hold in every new version, however its graph was made."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.graph import Graph
from kgmodels.graph.changes import (
    Changes,
    Fact,
    changed,
    numbered,
    standings,
    with_rejected_as_false,
)
from kgmodels.graph.saved import SavedGraph
from kgmodels_store.datasets import pending
from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Decision, PendingChange, Verdict


def facts(session: Session, name: str, verdict: Verdict) -> list[Fact]:
    """Those that were proposals, and not facts already."""
    columns = select(Decision.head, Decision.relation, Decision.tail).order_by(Decision.id)
    rows = session.execute(columns.filter_by(dataset=name, verdict=verdict, was_known=False))
    return [(head, relation, tail) for head, relation, tail in rows]


@contextmanager
def upheld(
    database: Database, name: str, saved: SavedGraph, *, is_update: bool
) -> Iterator[tuple[SavedGraph, dict[Fact, Verdict]]]:
    """The graph with accepted facts in train and rejected triples marked, and what it overrules.

    An update of the newest facts that lacks an accepted one has removed it on purpose. Any other
    graph gets it back, if it has the names. A rejected triple that it holds as a fact stays one.
    """
    with database.read() as session:
        accepted, rejected = facts(session, name, "accepted"), facts(session, name, "rejected")
    if not accepted and not rejected:
        yield saved, {}
        return
    graph = saved.load()
    absent, held_out = _where(graph, accepted, "absent"), _where(graph, accepted, "held_out")
    true = {*_where(graph, rejected, "fact"), *_where(graph, rejected, "held_out")}
    numbers = zip(absent, numbered(absent, graph.entities, graph.relations).tolist(), strict=True)
    restored = [] if is_update else [fact for fact, three in numbers if min(three) >= 0]
    marked = true.union(_where(graph, rejected, "rejected"))
    changes = Changes([*held_out, *restored], reject=[f for f in rejected if f not in marked])
    graph = with_rejected_as_false(changed(graph, changes))
    overruled: dict[Fact, Verdict] = dict.fromkeys(true, "rejected")
    overruled |= dict.fromkeys(absent if is_update else (), "accepted")
    with TemporaryDirectory(prefix="kgmodels-") as folder:
        yield SavedGraph.of(graph, Path(folder)), overruled


def withdraw(session: Session, name: str, overruled: Mapping[Fact, Verdict]) -> None:
    """A pending rejection goes too, or it would take the fact out of the new version.

    An acceptance that is still pending stays: the update was made without knowing of it.
    """
    waiting = pending.about(session, PendingChange, name, overruled)
    ended = [
        fact
        for fact, decision in pending.about(session, Decision, name, overruled).items()
        if decision.verdict == overruled[fact]
        and (decision.verdict == "rejected" or fact not in waiting)
    ]
    pending.forget(session, Decision, name, ended)
    pending.forget(session, PendingChange, name, ended)


def _where(graph: Graph, triples: list[Fact], standing: str) -> list[Fact]:
    """Here a fact of valid or test is `held_out` even if that split was drawn."""
    found = standings(replace(graph, drawn=()), triples)
    return [fact for fact, where in zip(triples, found, strict=True) if where == standing]
