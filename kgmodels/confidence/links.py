"""The paths of one and two steps between two entities, in work that no hub can raise."""

from typing import NamedTuple, Self

import numba
import numpy as np

from kgmodels.evidence.adjacency import (
    Adjacency,
    Floats,
    ShortIds,
    edges_of,
    find_group,
    inverse_of,
    signed,
)
from kgmodels.graph import Graph
from kgmodels.graph.indexes import Patch, index_of, spliced
from kgmodels.queries import Ids

MOST_PATHS = 128
_MOST_NEIGHBOURS = 128


class Links(NamedTuple):
    """Each entity's edges where `Adjacency` has them, but in the order of their other ends."""

    neighbours: ShortIds
    relations: ShortIds

    @classmethod
    def of_graph(cls, graph: Graph) -> Self:
        return cls(*_by_neighbour(index_of(Adjacency, graph)))

    def patched(self, patch: Patch) -> Self:
        old, new = (
            index_of(Adjacency, graph).edges_of(patch.entities)
            for graph in (patch.earlier, patch.facts)
        )
        parts = zip(self, self.of_graph(patch.facts), strict=True)
        return type(self)(*(spliced(whole, old, part, new) for whole, part in parts))


@numba.njit(nogil=True, cache=True)
def _by_neighbour(graph: Adjacency) -> tuple[ShortIds, ShortIds]:
    neighbours, relations = np.empty((2, len(graph.targets)), np.int32)
    for group, relation in enumerate(graph.group_relation):
        for edge in range(graph.first_target[group], graph.first_target[group + 1]):
            relations[edge] = relation
    for entity in range(len(graph.first_group) - 1):
        first, last = edges_of(graph, entity)
        order = first + np.argsort(graph.targets[first:last])
        moved = relations[order]
        for place in range(len(order)):
            neighbours[first + place] = graph.targets[order[place]]
            relations[first + place] = moved[place]
    return neighbours, relations


@numba.njit(nogil=True, cache=True)
def between(graph: Adjacency, links: Links, start: int, end: int) -> tuple[int, int]:
    """The stretch of `links` that leads from start to end."""
    first, last = edges_of(graph, start)
    low, high = first, last
    while low < high:
        middle = (low + high) >> 1
        if links.neighbours[middle] < end:
            low = middle + 1
        else:
            high = middle
    while high < last and links.neighbours[high] == end:
        high += 1
    return low, high


@numba.njit(nogil=True, cache=True)
def count(graph: Adjacency, entity: int, relation: int) -> int:
    first, last = find_group(graph, entity, relation)
    return last - first


@numba.njit(nogil=True, cache=True)
def find_paths(
    graph: Adjacency, links: Links, head: int, tail: int, bodies: Ids, shares: Floats
) -> int:
    """Write each path's relations as one number, and return how many paths there are.

    Of D directed relations, one step r is r, and steps r, s are D + r · D + s. `shares` gets how
    many paths this one stands for, and a walker's chance of taking it from each end.
    """
    directed, found = graph.relations, 0
    for link in range(*between(graph, links, head, tail)):
        if found < MOST_PATHS:
            bodies[found], shares[found] = links.relations[link], 1
            found += 1
    of_head, of_tail = edges_of(graph, head), edges_of(graph, tail)
    from_head = of_head[1] - of_head[0] <= of_tail[1] - of_tail[0]
    (first, last), far = (of_head, tail) if from_head else (of_tail, head)
    stride = 1 + (last - first) // _MOST_NEIGHBOURS
    for edge in range(first, last, stride):
        middle = signed(links.neighbours[edge])
        for link in range(*between(graph, links, middle, far)):
            if found == MOST_PATHS or middle in (head, tail):
                break
            one, two = signed(links.relations[edge]), signed(links.relations[link])
            if not from_head:
                one, two = inverse_of(two, directed), inverse_of(one, directed)
            ahead = count(graph, head, one) * count(graph, middle, two)
            back = count(graph, tail, inverse_of(two, directed))
            back *= count(graph, middle, inverse_of(one, directed))
            bodies[found] = directed + one * directed + two
            shares[found, 0], shares[found, 1] = stride, stride / ahead
            shares[found, 2] = stride / back
            found += 1
    return found


@numba.njit(nogil=True, cache=True)
def closed_paths(graph: Adjacency, links: Links, facts: Ids) -> tuple[Ids, Floats]:
    """For the paths beside these facts: `body * D + relation` of each, and its shares."""
    keys = np.empty(len(facts) * MOST_PATHS, np.int64)
    shares, filled = np.empty((len(keys), 3), np.float32), 0
    for row in range(len(facts)):
        found = find_paths(
            graph, links, facts[row, 0], facts[row, 2], keys[filled:], shares[filled:]
        )
        for path in range(filled, filled + found):
            keys[path] = keys[path] * graph.relations + facts[row, 1]
        filled += found
    return keys[:filled], shares[:filled]
