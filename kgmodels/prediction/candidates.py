"""Narrowing the answers to a list, a type, or the entities that train shows in that role."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.graph import Graph, Triples, Vocabulary
from kgmodels.queries import Ids

HEAD, TAIL = 0, 2

Candidates = Literal["all", "seen"] | Sequence[str]
"""`seen` keeps the entities that answer the same relation, on the same side, somewhere in train."""


class CandidateIndex:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def seen(self, relation: int) -> Ids:
        """The answers of a directed relation in train."""
        side, forward = divmod(relation, len(self._graph.relations))
        keys, entities = self._keys[side], len(self._graph.entities)
        first, last = keys.searchsorted([forward * entities, (forward + 1) * entities])
        return keys[first:last] % entities

    @cached_property
    def _keys(self) -> list[Ids]:
        train, entities = self._graph.train, len(self._graph.entities)
        return [in_role(train, column, entities)[0] for column in (TAIL, HEAD)]


def in_role(triples: Triples, column: int, entities: int) -> tuple[Ids, Ids]:
    """Each distinct `relation * entities + entity` of one column, ascending, and its count."""
    return np.unique(triples[:, 1] * entities + triples[:, column], return_counts=True)


def listed(candidates: Candidates, names: Vocabulary, kind: str) -> Ids | None:
    """The positions of a list of candidates, or None for `all` and `seen`."""
    if isinstance(candidates, str):
        if candidates not in ("all", "seen"):
            raise QueryError(f"candidates must be 'all', 'seen' or a list, not {candidates!r}.")
        return None
    if not len(candidates):
        raise QueryError("The list of candidates is empty.")
    return np.unique([names.index(name, kind) for name in candidates])


def with_type(among: Ids | None, entities: Vocabulary, type: str | None) -> Ids | None:
    """Those of `among` that have this type. None stands for every entity, and for every type."""
    if type is None:
        return among
    of_type = entities.of_type(type)
    return of_type if among is None else np.intersect1d(among, of_type, assume_unique=True)
