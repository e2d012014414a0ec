"""The training graph as arrays that compiled loops can walk."""

from typing import NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import GraphStats
from kgmodels.queries import Ids, expand_ranges

ShortIds = NDArray[np.int32]
Places = NDArray[np.uint32]
"""Unsigned, or Numba would test at each use as an index whether it counts from the end."""
Floats = NDArray[np.float32]


class Adjacency(NamedTuple):
    """Train's edges in both directions: entity → its fans, one per relation → their targets."""

    first_fan: Places  # [entities + 1]
    fan_relation: Places  # [fans], ascending within an entity
    first_target: Places  # [fans + 1]
    fan_cost: NDArray[np.float64]  # [fans], log2 of the number of targets
    targets: Places  # ascending within a fan
    fan_back: Places  # for each of `targets`, the fan that leads back from it
    relations: int  # directed

    @classmethod
    def of(cls, train: Ids | ShortIds, stats: GraphStats) -> Self:
        directed, triples = 2 * stats.relations, np.ascontiguousarray(train, np.int32)
        edges = _edge_keys(triples, stats.entities, directed)
        edges.sort()
        first_fan, fan_relation, first_target, targets = _fans(edges, stats.entities, directed)
        del edges
        costs, backs = np.log2(np.diff(first_target)), np.empty_like(targets)
        graph = cls(first_fan, fan_relation, first_target, costs, targets, backs, directed)
        _lead_back(graph)
        return graph

    def answers(self, anchors: Ids, relations: Ids) -> tuple[Ids, Ids]:
        """How many answers train has for each query, and all of those answers end to end."""
        starts, ends = _find_fans(self, anchors, relations)
        return ends - starts, self.targets[expand_ranges(starts, ends - starts)].astype(np.int64)

    def counts(self, anchors: Ids, relations: Ids) -> Ids:
        starts, ends = _find_fans(self, anchors, relations)
        counts: Ids = ends - starts
        return counts


@numba.njit(nogil=True, cache=True, inline="always")
def inverse_of(relation: int, directed: int) -> int:
    return (relation + directed // 2) % directed


@numba.njit(nogil=True, cache=True, inline="always")
def find_fan(graph: Adjacency, entity: int, relation: int) -> tuple[int, int]:
    """The stretch of `graph.targets` that this relation leads to from this entity."""
    fan = _place_of(graph, entity, relation)
    is_found = fan < graph.first_fan[entity + 1] and graph.fan_relation[fan] == relation
    return _start_of(graph, fan), _start_of(graph, fan + is_found)


@numba.njit(nogil=True, cache=True, inline="always")
def edges_of(graph: Adjacency, entity: int) -> tuple[int, int]:
    """The stretch of `graph.targets` that any relation leads to from this entity."""
    first, last = graph.first_fan[entity], graph.first_fan[entity + 1]
    return _start_of(graph, first), _start_of(graph, last)


@numba.njit(nogil=True, cache=True, inline="always")
def size_of(graph: Adjacency, fan: int) -> int:
    return _start_of(graph, fan + 1) - _start_of(graph, fan)


@numba.njit(nogil=True, cache=True, inline="always")
def _start_of(graph: Adjacency, fan: int) -> int:
    """Signed, as Numba's arithmetic turns a mix of signed and unsigned into floats."""
    return int(np.int64(graph.first_target[fan]))


@numba.njit(nogil=True, cache=True, inline="always")
def _place_of(graph: Adjacency, entity: int, relation: int) -> int:
    """A bisection with no branch to mispredict, and no slice to count references to."""
    place = np.int64(graph.first_fan[entity])
    size = graph.first_fan[entity + 1] - place
    while size > 0:
        half = (size + 1) >> 1
        place += half * (graph.fan_relation[np.uint32(place + half - 1)] < relation)
        size >>= 1
    return int(place)


@numba.njit(nogil=True, cache=True)
def _find_fans(graph: Adjacency, anchors: Ids, relations: Ids) -> Ids:
    bounds = np.empty((2, len(anchors)), np.int64)
    for query in range(len(anchors)):
        bounds[0, query], bounds[1, query] = find_fan(graph, anchors[query], relations[query])
    return bounds


@numba.njit(nogil=True, cache=True)
def _edge_keys(train: ShortIds, entities: int, directed: int) -> Ids:
    keys = np.empty(2 * len(train), np.int64)
    for row in range(len(train)):
        head, relation, tail = train[row]
        keys[2 * row] = (head * directed + relation) * entities + tail
        keys[2 * row + 1] = (tail * directed + relation + directed // 2) * entities + head
    return keys


@numba.njit(nogil=True, cache=True)
def _fans(keys: Ids, entities: int, directed: int) -> tuple[Places, Places, Places, Places]:
    first_fan, targets = np.zeros(entities + 1, np.uint32), np.empty(len(keys), np.uint32)
    # There is a fan for each edge at most. What is never written takes no memory.
    fan_relation, first_target = np.empty(len(keys), np.uint32), np.empty(len(keys) + 1, np.uint32)
    fans, before = 0, -1
    for edge, key in enumerate(keys):
        query, targets[edge] = divmod(key, entities)
        if query != before:
            entity, fan_relation[fans] = divmod(query, directed)
            first_fan[entity + 1] += 1
            first_target[fans], before = edge, query
            fans += 1
    first_target[fans] = len(keys)
    first_fan[:] = np.cumsum(first_fan)
    return first_fan, fan_relation[:fans], first_target[: fans + 1], targets


@numba.njit(nogil=True, cache=True)
def _lead_back(graph: Adjacency) -> None:
    for fan, relation in enumerate(graph.fan_relation):
        inverse = inverse_of(relation, graph.relations)
        for edge in range(graph.first_target[fan], graph.first_target[fan + 1]):
            graph.fan_back[edge] = _place_of(graph, graph.targets[edge], inverse)
