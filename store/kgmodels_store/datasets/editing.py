"""Adding and removing facts, in one short transaction whose work grows with the change."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kgmodels.graph import Graph
from kgmodels.graph.changes import (
    Changes,
    Fact,
    Standing,
    changed,
    numbered,
    standings,
    with_mirrors,
)
from kgmodels.graph.wording import count
from kgmodels_store import activity
from kgmodels_store.datasets import datasets, decided, pending
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Action, ChangeRequest, Dataset, Decision, PendingChange
from kgmodels_store.tables.clock import Now

TRUE: tuple[Standing, ...] = ("fact", "held_out")
RETRIED_WITHIN_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Outcome:
    dataset: str
    version: int
    added: int
    removed: int
    unchanged: int
    new_entities: list[str]
    new_relations: list[str]
    pending: int


@dataclass(frozen=True)
class Edit:
    """A transaction that holds the lock, with the graph of the version that is the newest in it."""

    session: Session
    version: Dataset
    graph: Graph

    def standings(self, facts: Iterable[Fact]) -> dict[Fact, Standing]:
        """Among the newest facts."""
        rows = pending.about(self.session, PendingChange, self.version.name, asked := list(facts))
        found = dict(zip(asked, standings(self.graph, asked), strict=True))
        return found | {fact: pending.OUTCOMES[row.action] for fact, row in rows.items()}

    def apply(self, actions: Mapping[Fact, Action], dropped: Iterable[Fact] = ()) -> None:
        """Replace these triples' pending changes. None is needed where the version agrees."""
        session, name = self.session, self.version.name
        pending.forget(session, PendingChange, name, [*actions, *dropped])
        stored = zip(actions.items(), standings(self.graph, list(actions)), strict=True)
        pending.add(session, name, {f: a for (f, a), was in stored if was != pending.OUTCOMES[a]})
        pending.note_change(session, name)
        counts, train = pending.counts(session, name), len(self.graph.train)
        if counts["remove"] + counts["reject"] >= min(train, len(self.graph.inference) or train):
            # With so many, nothing may be left to train on, which this refuses.
            changed(self.graph, pending.listed(session, name).changes)


@contextmanager
def editing(database: Database, reference: str, graph_of: Callable[[int], Graph]) -> Iterator[Edit]:
    """`graph_of` gives a version's graph by id. That may take long, so it comes before the lock."""
    while True:
        with database.read() as session:
            dataset_id = _newest(session, reference).id
        graph = graph_of(dataset_id)
        with database.write() as session:
            revision.advance(session)
            if (version := _newest(session, reference)).id == dataset_id:
                yield Edit(session, version, graph)
                return


def change(edit: Edit, changes: Changes, request: ChangeRequest | None = None) -> Outcome:
    """A change that contradicts a review decision withdraws that decision.

    `request` has the key and the digest by which a retry is recognised.
    """
    session, version = edit.session, edit.version
    if earlier := _done_before(session, request):
        return earlier
    asked: dict[Fact, Action] = dict.fromkeys(changes.remove, "remove")
    asked |= dict.fromkeys(changes.add, "add")
    now = edit.standings(asked)
    actions = {
        fact: action
        for fact, action in asked.items()
        if (now[fact] != "fact" if action == "add" else now[fact] in TRUE)
    }
    added = [fact for fact, action in actions.items() if action == "add"]
    removed = len(actions) - len(added)
    if actions:
        edit.apply(actions)
        pending.forget(session, Decision, version.name, actions)
        summary = f"{version.name} gained {count(len(added), 'fact')} and lost {removed:,}."
        activity.record(
            session, "facts.changed", version, summary, added=len(added), removed=removed
        )
    is_new = numbered(added, edit.graph.entities, edit.graph.relations) < 0
    new = [(added[row][column], column == 1) for row, column in zip(*is_new.nonzero(), strict=True)]
    if new:
        _reject_again(edit, {name for name, _ in new})
    outcome = Outcome(
        dataset=version.name,
        version=version.version,
        added=len(added),
        removed=removed,
        unchanged=len(asked) - len(actions),
        new_entities=sorted({name for name, is_relation in new if not is_relation}),
        new_relations=sorted({name for name, is_relation in new if is_relation}),
        pending=pending.state(session, version.name).count,
    )
    if request:
        request.outcome = asdict(outcome)
        session.add(request)
    return outcome


def _reject_again(edit: Edit, names: set[str]) -> None:
    """A version that lost a name lost its rejected triples too, though the decisions stand."""
    rejected = decided.facts(edit.session, edit.version.name, "rejected")
    if lost := [fact for fact in rejected if names.intersection(fact)]:
        edit.apply(dict.fromkeys(lost, "reject"))


def discard(edit: Edit, ids: Sequence[int] | None) -> int:
    """Take back these pending changes, or all but those that review decisions stand behind."""
    session, name = edit.session, edit.version.name
    query = select(PendingChange).filter_by(dataset=name)
    rows = session.scalars(query if ids is None else query.where(PendingChange.id.in_(ids))).all()
    decisions = decisions_behind(session, name, rows)
    for missing in set(ids or ()) - {row.id for row in rows}:
        raise NotFoundError(
            f"{name} has no pending change {missing}. It may be part of a version by now."
        )
    for decision in decisions.values() if ids else ():
        raise ConflictError(f"That change comes from review decision {decision.id}. Undo that.")
    if facts := with_mirrors(edit.graph, [row.fact for row in rows if row.fact not in decisions]):
        edit.apply({}, dropped=facts)
        pending.forget(session, Decision, name, facts)
        summary = f"{name} had {count(len(facts), 'pending change')} discarded."
        activity.record(session, "facts.discarded", edit.version, summary, discarded=len(facts))
    return len(facts)


def listing(
    session: Session, name: str, window: Window, created_by: str | None = None
) -> tuple[Sequence[PendingChange], int]:
    its_own = select(PendingChange).filter_by(dataset=name)
    if created_by:
        its_own = its_own.filter_by(created_by=created_by)
    return page(session, its_own.order_by(PendingChange.id.desc()), window)


def decisions_behind(
    session: Session, name: str, rows: Sequence[PendingChange]
) -> dict[Fact, Decision]:
    found = pending.about(session, Decision, name, (row.fact for row in rows))
    return {fact: decision for fact, decision in found.items() if not decision.was_known}


def _newest(session: Session, reference: str) -> Dataset:
    version = datasets.get(session, reference)
    if datasets.get(session, version.name).id != version.id:
        raise ConflictError(
            f"{version.title} is not the newest version, and never changes. Name {version.name}."
        )
    return version


def _done_before(session: Session, request: ChangeRequest | None) -> Outcome | None:
    if request is None:
        return None
    is_old = ChangeRequest.created_at < Now() - RETRIED_WITHIN_SECONDS
    session.execute(delete(ChangeRequest).where(is_old))
    earlier = session.get(ChangeRequest, request.key)
    if earlier and earlier.digest != request.digest:
        raise ConflictError("This Idempotency-Key came with a different request. Use a new key.")
    return Outcome(**earlier.outcome) if earlier else None
