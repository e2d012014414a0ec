"""A question's conditions as a tree, whose root is the variable to find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import QueryError, no_such
from kgmodels.graph import ROLES, Graph
from kgmodels.graph.wording import quote, some
from kgmodels.prediction.questions import blaming
from kgmodels.queries import Ids

MOST_CONDITIONS = 12

Where = Iterable[Sequence[str] | Mapping[str, str | bool]]
"""Each is `(head, relation, tail)`, `("not", head, relation, tail)`, or a mapping of those."""


class Condition(NamedTuple):
    head: str
    relation: str
    tail: str
    negated: bool

    def __str__(self) -> str:
        return quote(f"{'not ' * self.negated}{self.head} {self.relation} {self.tail}")


@dataclass(frozen=True, eq=False)
class Node:
    """A variable, or one mention of an entity."""

    name: str
    allowed: NDArray[np.bool_]
    """The entities that may stand here."""
    branches: list["Branch"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Branch:
    place: int
    """Of its condition in the question."""
    node: Node
    relation: int
    """Directed, from `node` towards the root."""
    negated: bool
    """It denies the whole branch: no entity at `node` meets both this and the conditions beyond."""


def is_variable(name: str) -> bool:
    return name.startswith("?")


def build_tree(graph: Graph, find: str, where: Where, types: Mapping[str, str]) -> Node:
    conditions = _read(where)
    variables = [name for c in conditions for name in (c.head, c.tail) if is_variable(name)]
    variables = list(dict.fromkeys(variables))
    if not variables:
        raise QueryError("No condition has a variable. Begin a name with ?, as in ?x.")
    for name in (find, *types):
        if name not in variables:
            raise QueryError(
                f"No condition has the variable {quote(name)}. They have {some(variables)}."
            )
    left, reached = dict(enumerate(conditions)), {find}

    def grow(name: str) -> Node:
        node = Node(name, np.ones(len(graph.entities), bool))
        if name in types:
            node = Node(name, _only(graph, graph.entities.of_type(types[name])))
        own = [(place, c) for place, c in left.items() if name in (c.head, c.tail)]
        for place, _ in own:
            del left[place]
        for place, condition in own:
            from_head = condition.tail == name
            other = condition.head if from_head else condition.tail
            if other in reached:
                raise QueryError(
                    f"The conditions make a cycle through {quote(other)}, and a question must be "
                    f"a tree. Leave out {condition}, or give it a new variable."
                )
            with blaming("Condition", place, len(conditions)):
                relation = graph.relations.index(condition.relation, "relation")
                entity = None if is_variable(other) else graph.entities.index(other)
            if entity is None:
                reached.add(other)
            beyond = grow(other) if entity is None else Node(other, _only(graph, entity))
            directed = relation if from_head else relation + len(graph.relations)
            node.branches.append(Branch(place, beyond, directed, condition.negated))
        return node

    root = grow(find)
    if left:
        raise QueryError(
            f"The condition {next(iter(left.values()))} is not connected to {quote(find)}. "
            "Give it a variable that leads there, or leave it out."
        )
    return root


def _read(where: Where) -> list[Condition]:
    given = list(where)
    if not 1 <= len(given) <= MOST_CONDITIONS:
        raise QueryError(
            f"A question has from 1 to {MOST_CONDITIONS} conditions, and this has {len(given):,}."
        )
    conditions = []
    for place, condition in enumerate(given):
        with blaming("Condition", place, len(given)):
            conditions.append(_condition(condition))
    return list(dict.fromkeys(conditions))


def _condition(given: Sequence[str] | Mapping[str, str | bool]) -> Condition:
    parts: object = given
    if isinstance(given, Mapping):
        if unknown := [key for key in given if key not in (*ROLES, "not")]:
            raise QueryError(no_such("key", unknown[0], (*ROLES, "not")))
        parts = ["not"] * bool(given.get("not")) + [given.get(role) for role in ROLES]
    match parts:
        case [str(head), str(relation), str(tail)]:
            condition = Condition(head, relation, tail, negated=False)
        case ["not", str(head), str(relation), str(tail)]:
            condition = Condition(head, relation, tail, negated=True)
        case _:
            raise QueryError("Give a head, a relation and a tail, as text.")
    if is_variable(condition.relation):
        raise QueryError("Only a head or a tail can be a variable. Name the relation.")
    return condition


def _only(graph: Graph, positions: Ids | int) -> NDArray[np.bool_]:
    allowed = np.zeros(len(graph.entities), bool)
    allowed[positions] = True
    return allowed
