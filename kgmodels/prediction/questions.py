"""From the names in a query to positions in a graph."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from kgmodels.errors import QueryError
from kgmodels.graph import ROLES, Graph

Query = Sequence[str | None] | Mapping[str, str | None]
"""`(head, relation, tail)` with None for the part to predict, or a mapping with two of them."""


class ForEntities(NamedTuple):
    anchor: int
    relation: int
    """Directed."""


class ForRelations(NamedTuple):
    head: int
    tail: int


class ForNew(NamedTuple):
    """About an entity that the graph lacks."""

    label: str
    description: str
    relation: int


Question = ForEntities | ForRelations


def resolve(graph: Graph, query: Query) -> Question:
    entities, relations = graph.entities, graph.relations
    match [query.get(role) for role in ROLES] if isinstance(query, Mapping) else query:
        case [str(head), str(relation), None]:
            return ForEntities(entities.index(head), relations.index(relation, "relation"))
        case [None, str(relation), str(tail)]:
            anchor = entities.index(tail)
            return ForEntities(anchor, relations.index(relation, "relation") + len(relations))
        case [str(head), None, str(tail)]:
            return ForRelations(entities.index(head), entities.index(tail))
        case _:
            raise QueryError("Give exactly two of head, relation and tail, as text.")


def resolve_new(graph: Graph, query: Sequence[str | None], description: str) -> ForNew:
    names = graph.relations
    match query:
        case [str(head), str(relation), None]:
            return ForNew(head, description, names.index(relation, "relation"))
        case [None, str(relation), str(tail)]:
            return ForNew(tail, description, names.index(relation, "relation") + len(names))
        case _:
            raise QueryError("With description, give the relation and the new head or tail.")


def resolve_all(graph: Graph, queries: Sequence[Query]) -> list[Question]:
    questions = []
    for place, query in enumerate(queries):
        with blaming("Query", place, len(queries)):
            questions.append(resolve(graph, query))
    return questions


@contextmanager
def blaming(noun: str, place: int, total: int) -> Iterator[None]:
    """Say which item of a batch a fault is in."""
    try:
        yield
    except QueryError as error:
        if total > 1:
            error.args = (f"{noun} {place + 1} of {total}: {error}",)
        raise
