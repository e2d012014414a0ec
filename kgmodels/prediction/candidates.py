"""Narrowing the answers to a list, or to the entities that train shows in that role."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.graph import Graph, Vocabulary
from kgmodels.queries import Ids, both_directions

Candidates = Literal["all", "seen"] | Sequence[str]
"""`seen` keeps the entities that answer the same relation, on the same side, somewhere in train."""


class CandidateIndex:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def seen(self, relation: int) -> Ids:
        """The answers of a directed relation in train."""
        entities = len(self._graph.entities)
        first, last = self._keys.searchsorted([relation * entities, (relation + 1) * entities])
        return self._keys[first:last] % entities

    @cached_property
    def _keys(self) -> Ids:
        _, relations, answers = both_directions(self._graph.train, len(self._graph.relations))
        keys = np.sort(relations * len(self._graph.entities) + answers)
        return keys.compress(np.diff(keys, prepend=-1) != 0)


def listed(candidates: Candidates, names: Vocabulary, kind: str) -> Ids | None:
    """The positions of a list of candidates, or None for `all` and `seen`."""
    if isinstance(candidates, str):
        if candidates not in ("all", "seen"):
            raise QueryError(f"candidates must be 'all', 'seen' or a list, not {candidates!r}.")
        return None
    if not len(candidates):
        raise QueryError("The list of candidates is empty.")
    return np.unique([names.index(name, kind) for name in candidates])
