"""The training graph as arrays that compiled loops can walk."""

from typing import NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgmodels.graph import Graph, GraphStats
from kgmodels.graph.indexes import Patch, Stretches, index_of, spliced
from kgmodels.queries import Ids, expand_ranges

ShortIds = NDArray[np.int32]
Places = NDArray[np.uint32]
"""Unsigned, or Numba would test at each use as an index whether it counts from the end."""
Floats = NDArray[np.float32]


class Adjacency(NamedTuple):
    """Train's edges in both directions: entity → its groups, one per relation → their targets."""

    first_group: Places  # [entities + 1]
    group_relation: Places  # [groups], ascending within an entity
    first_target: Places  # [groups + 1]
    group_cost: NDArray[np.float64]  # [groups], log2 of the number of targets
    targets: Places  # ascending within a group
    group_back: Places  # for each of `targets`, the group that leads back from it
    relations: int  # directed

    @classmethod
    def of(cls, train: Ids | ShortIds, stats: GraphStats) -> Self:
        directed, triples = 2 * stats.relations, np.ascontiguousarray(train, np.int32)
        edges = _edge_keys(triples, stats.entities, directed)
        edges.sort()
        first_group, group_relation, first_target, targets = _groups(
            edges, stats.entities, directed
        )
        del edges
        costs, backs = np.log2(np.diff(first_target)), np.empty_like(targets)
        graph = cls(first_group, group_relation, first_target, costs, targets, backs, directed)
        _lead_back(graph, np.ones(stats.entities, bool), np.zeros(stats.entities, np.uint32))
        return graph

    @classmethod
    def of_graph(cls, graph: Graph) -> Self:
        return cls.of(graph.train, graph.stats)

    def patched(self, patch: Patch) -> Self:
        parts, entities = index_of(type(self), patch.facts), patch.entities
        old, new = self.groups_of(entities), parts.groups_of(entities)
        group_relation = spliced(self.group_relation, old, parts.group_relation, new)
        costs = spliced(self.group_cost, old, parts.group_cost, new)
        sizes = spliced(np.diff(self.first_target), old, np.diff(parts.first_target), new)
        before = np.pad(
            self.first_group, (0, len(parts.first_group) - len(self.first_group)), "edge"
        )
        groups = np.diff(before)
        groups[entities] = new[1] - new[0]
        first_group, first_target = (
            np.pad(counts, (1, 0)).cumsum(dtype=np.uint32) for counts in (groups, sizes)
        )
        old, new = self.edges_of(entities), parts.edges_of(entities)
        targets = spliced(self.targets, old, parts.targets, new)
        backs = spliced(self.group_back, old, parts.group_back, new)
        graph = type(self)(
            first_group, group_relation, first_target, costs, targets, backs, self.relations
        )
        is_changed = np.zeros(len(groups), bool)
        is_changed[entities] = True
        _lead_back(graph, is_changed, (first_group - before)[:-1])
        return graph

    def groups_of(self, entities: Ids) -> Stretches:
        """An entity beyond the last has none, at the end."""
        return self.first_group.take(entities, mode="clip"), self.first_group.take(
            entities + 1, mode="clip"
        )

    def edges_of(self, entities: Ids) -> Stretches:
        first, last = self.groups_of(entities)
        return self.first_target[first], self.first_target[last]

    def roles(self) -> sparse.csr_array:
        """[entities, directed relations]: how many edges of each kind an entity has."""
        layout = np.diff(self.first_target), self.group_relation, self.first_group
        return sparse.csr_array(layout, (len(self.first_group) - 1, self.relations), np.float32)

    def answers(self, anchors: Ids, relations: Ids) -> tuple[Ids, Ids]:
        """How many answers train has for each query, and all of those answers end to end."""
        starts, ends = _find_groups(self, anchors, relations)
        return ends - starts, self.targets[expand_ranges(starts, ends - starts)].astype(np.int64)

    def counts(self, anchors: Ids, relations: Ids) -> Ids:
        starts, ends = _find_groups(self, anchors, relations)
        counts: Ids = ends - starts
        return counts


@numba.njit(nogil=True, cache=True, inline="always")
def inverse_of(relation: int, directed: int) -> int:
    return (relation + directed // 2) % directed


@numba.njit(nogil=True, cache=True, inline="always")
def find_group(graph: Adjacency, entity: int, relation: int) -> tuple[int, int]:
    """The stretch of `graph.targets` that this relation leads to from this entity."""
    group = _place_of(graph, entity, relation)
    is_found = group < graph.first_group[entity + 1] and graph.group_relation[group] == relation
    return _start_of(graph, group), _start_of(graph, group + is_found)


@numba.njit(nogil=True, cache=True, inline="always")
def edges_of(graph: Adjacency, entity: int) -> tuple[int, int]:
    """The stretch of `graph.targets` that any relation leads to from this entity."""
    first, last = graph.first_group[entity], graph.first_group[entity + 1]
    return _start_of(graph, first), _start_of(graph, last)


@numba.njit(nogil=True, cache=True, inline="always")
def size_of(graph: Adjacency, group: int) -> int:
    return _start_of(graph, group + 1) - _start_of(graph, group)


@numba.njit(nogil=True, cache=True, inline="always")
def signed(number: int) -> int:
    """Numba's arithmetic turns a mix of signed and unsigned into floats."""
    return int(np.int64(number))


@numba.njit(nogil=True, cache=True, inline="always")
def _start_of(graph: Adjacency, group: int) -> int:
    return signed(graph.first_target[group])


@numba.njit(nogil=True, cache=True, inline="always")
def _place_of(graph: Adjacency, entity: int, relation: int) -> int:
    """A bisection with no branch to mispredict, and no slice to count references to."""
    place = np.int64(graph.first_group[entity])
    size = graph.first_group[entity + 1] - place
    while size > 0:
        half = (size + 1) >> 1
        place += half * (graph.group_relation[np.uint32(place + half - 1)] < relation)
        size >>= 1
    return int(place)


@numba.njit(nogil=True, cache=True)
def _find_groups(graph: Adjacency, anchors: Ids, relations: Ids) -> Ids:
    bounds = np.empty((2, len(anchors)), np.int64)
    for query in range(len(anchors)):
        bounds[0, query], bounds[1, query] = find_group(graph, anchors[query], relations[query])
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
def _groups(keys: Ids, entities: int, directed: int) -> tuple[Places, Places, Places, Places]:
    first_group, targets = np.zeros(entities + 1, np.uint32), np.empty(len(keys), np.uint32)
    # There is a group for each edge at most. What is never written takes no memory.
    group_relation, first_target = (
        np.empty(len(keys), np.uint32),
        np.empty(len(keys) + 1, np.uint32),
    )
    groups, before = 0, -1
    for edge, key in enumerate(keys):
        query, targets[edge] = divmod(key, entities)
        if query != before:
            entity, group_relation[groups] = divmod(query, directed)
            first_group[entity + 1] += 1
            first_target[groups], before = edge, query
            groups += 1
    first_target[groups] = len(keys)
    first_group[:] = np.cumsum(first_group)
    return first_group, group_relation[:groups], first_target[: groups + 1], targets


@numba.njit(nogil=True, cache=True)
def _lead_back(graph: Adjacency, is_changed: NDArray[np.bool_], moved_by: Places) -> None:
    """Between two unchanged entities, the way back has only moved with the target's groups."""
    for entity in range(len(is_changed)):
        for group in range(graph.first_group[entity], graph.first_group[entity + 1]):
            inverse = inverse_of(graph.group_relation[group], graph.relations)
            for edge in range(graph.first_target[group], graph.first_target[group + 1]):
                target = graph.targets[edge]
                if is_changed[entity] or is_changed[target]:
                    graph.group_back[edge] = _place_of(graph, target, inverse)
                else:
                    graph.group_back[edge] += moved_by[target]
