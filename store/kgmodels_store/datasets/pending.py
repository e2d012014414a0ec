"""A dataset's pending changes: a row for each triple on which it differs from its newest version.

Rows are added and deleted under the revision's lock, and never updated. So their ids rise in the
order of their commits, and a reader that knows its count and its last id can tell what is new.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from kgmodels.graph import ROLES, Graph
from kgmodels.graph.changes import Changes, Fact, Standing, standings
from kgmodels_store.errors import NotFoundError
from kgmodels_store.tables import (
    Action,
    Dataset,
    DatasetName,
    Decision,
    PendingChange,
    Verdict,
    fact_key,
)

Table = TypeVar("Table", PendingChange, Decision)

OUTCOMES: dict[Action, Standing] = {"add": "fact", "remove": "absent", "reject": "rejected"}
ACTIONS: dict[Verdict, Action] = {"accepted": "add", "rejected": "reject"}
_KEYS_AT_ONCE = 5000  # A statement may have only so many parameters.


@dataclass(frozen=True)
class State:
    """Which facts are meant: those of a version, with this many pending changes."""

    dataset_id: int
    name: str
    version: int
    count: int = 0
    edition: int = 0
    """Rises whenever the name's newest facts change."""

    @classmethod
    def of(cls, version: Dataset) -> Self:
        return cls(version.id, version.name, version.version)


@dataclass(frozen=True)
class Listed:
    """Pending changes in the order of their ids."""

    rows: Sequence[tuple[int, Action, Fact]]

    @property
    def last_id(self) -> int:
        return self.rows[-1][0] if self.rows else 0

    @property
    def changes(self) -> Changes:
        return Changes(**{a: [fact for _, did, fact in self.rows if did == a] for a in OUTCOMES})


def state(session: Session, name: str) -> State:
    """Of the name's newest facts."""
    versions = select(Dataset.id, Dataset.version).filter_by(name=name)
    newest = session.execute(versions.order_by(Dataset.version.desc()).limit(1)).first()
    if newest is None:
        raise NotFoundError(f"{name} has been deleted.")
    edition = session.scalars(select(DatasetName.edition).filter_by(name=name)).one()
    count = session.scalars(select(func.count()).where(PendingChange.dataset == name)).one()
    return State(newest.id, name, newest.version, count, edition)


def listed(session: Session, name: str, after: int = 0) -> Listed:
    row = PendingChange
    query = select(row.id, row.action, row.head, row.relation, row.tail).filter_by(dataset=name)
    rows = session.execute(query.where(row.id > after).order_by(row.id))
    return Listed([(id_, action, (h, r, t)) for id_, action, h, r, t in rows])


def counts(session: Session, name: str) -> dict[Action, int]:
    query = select(PendingChange.action, func.count()).filter_by(dataset=name)
    found = session.execute(query.group_by(PendingChange.action))
    return dict.fromkeys(OUTCOMES, 0) | dict(found.all())


def note_change(session: Session, name: str) -> None:
    raised = update(DatasetName).filter_by(name=name).values(edition=DatasetName.edition + 1)
    session.execute(raised)


def about(
    session: Session, table: type[Table], name: str, facts: Iterable[Fact]
) -> dict[Fact, Table]:
    """The rows that the dataset has for these triples."""
    query = select(table).filter_by(dataset=name)
    found = (session.scalars(query.where(table.key.in_(keys))) for keys in _keys(facts))
    return {row.fact: row for rows in found for row in rows}


def forget(session: Session, table: type[Table], name: str, facts: Iterable[Fact]) -> None:
    for keys in _keys(facts):
        session.execute(delete(table).filter_by(dataset=name).where(table.key.in_(keys)))


def columns(name: str, fact: Fact) -> dict[str, object]:
    return {"dataset": name, "key": fact_key(fact), **dict(zip(ROLES, fact, strict=True))}


def add(session: Session, name: str, actions: Mapping[Fact, Action]) -> None:
    if actions:
        rows = [columns(name, fact) | {"action": action} for fact, action in actions.items()]
        session.execute(insert(PendingChange), rows)


def settle(session: Session, name: str, frozen: Listed, earlier: Graph) -> None:
    """Delete the changes that a new version now holds. `earlier` is the graph without them.

    One that was taken back while the version was being made is now a change the other way.
    """
    remaining = about(session, PendingChange, name, (fact for *_, fact in frozen.rows))
    undone = [fact for *_, fact in frozen.rows if fact not in remaining]
    its_own = delete(PendingChange).filter_by(dataset=name)
    session.execute(its_own.where(PendingChange.id <= frozen.last_id))
    back: dict[Standing, Action] = {"fact": "add", "held_out": "add", "rejected": "reject"}
    were = zip(undone, standings(earlier, undone), strict=True)
    add(session, name, {fact: back.get(standing, "remove") for fact, standing in were})


def after_deletion(session: Session, name: str) -> None:
    """Decisions outlive a version that held them. With the last version they go too."""
    note_change(session, name)
    newest = session.scalar(select(func.max(Dataset.created_at)).filter_by(name=name))
    if newest is None:
        for table in (PendingChange, Decision):
            session.execute(delete(table).filter_by(dataset=name))
        return
    later = select(Decision).filter_by(dataset=name, was_known=False)
    decisions = session.scalars(later.where(Decision.created_at > newest)).all()
    kept = about(session, PendingChange, name, (decision.fact for decision in decisions))
    add(session, name, {d.fact: ACTIONS[d.verdict] for d in decisions if d.fact not in kept})


def _keys(facts: Iterable[Fact]) -> Iterator[list[str]]:
    keys = list(map(fact_key, facts))
    return (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
