"""The simple paths that leave an entity, within a fixed amount of work.

A path's *body* is its sequence of directed relations, packed into one integer. Its *chance* is
that of a walker who follows those relations and picks evenly among the entities each leads to.
Paths that extend one path by one relation share both, and form a *bundle*.
"""

import math
from typing import NamedTuple, Self

import numba
import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import GraphStats, Triples
from kgmodels.queries import AnswerIndex, Ids

LONGEST_PATH = 6
# Bundles are admitted by chance, in classes a factor of √2 apart.
_CLASSES = 64


class Adjacency(NamedTuple):
    """Train's edges in both directions: entity → its fans, one per relation → their targets."""

    first_fan: Ids  # [entities + 1]
    fan_relation: Ids  # [fans], ascending within an entity
    first_target: Ids  # [fans + 1]
    fan_cost: NDArray[np.float64]  # [fans], log2 of the number of targets
    targets: Ids  # ascending within a fan
    fan_back: Ids  # for each of `targets`, the fan that leads back from it
    relations: int  # directed

    @classmethod
    def of(cls, train: Triples, stats: GraphStats) -> Self:
        index, directed = AnswerIndex(train, stats), 2 * stats.relations
        fans = index.queries()
        fan_of_edge = np.repeat(np.arange(len(fans.counts)), fans.counts)
        inverses = (fans.relations[fan_of_edge] + stats.relations) % directed
        return cls(
            np.searchsorted(fans.anchors, np.arange(stats.entities + 1)),
            fans.relations,
            np.append(fans.starts, len(fans.answers)),
            np.log2(fans.counts),
            fans.answers,
            fan_of_edge[index.positions(fans.answers, inverses, 0)],
            directed,
        )


def affordable_length(graph: Adjacency, budget: int) -> int:
    """One step past the longest length whose walks fit the budget for a typical answer."""
    bounds = graph.first_target[graph.first_fan]
    owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    walks, length = np.diff(bounds).astype(np.float64), 2
    while length < longest_packable(graph.relations):
        walks = np.bincount(owners, walks[graph.targets], len(walks)).astype(np.float64)
        if np.median(walks[owners]) > 16 * budget:
            break
        length += 1
    return length


def longest_packable(relations: int) -> int:
    """A body and the relation that it implies must fit in 62 bits."""
    return min(LONGEST_PATH, int(62 / math.log2(relations + 1)) - 1)


class Walk(NamedTuple):
    """Room for one entity's paths. Path 0 is the empty one, and bundles go by length."""

    end: Ids  # [paths]
    parent: Ids  # [paths], the path that this one extends
    bundle: Ids  # [paths]
    cost_back: NDArray[np.float64]  # [paths], the cost of walking it from its end
    first_path: Ids  # [bundles + 1]
    body: Ids  # [bundles]
    cost: NDArray[np.float64]  # [bundles], -log2 of the chance
    length: Ids  # [bundles]
    longest: int
    budget: int  # the most paths of each length


@numba.njit(nogil=True, cache=True)
def new_walk(longest: int, budget: int) -> Walk:
    size = longest * budget + 2
    ids, costs = np.zeros((6, size), np.int64), np.zeros((2, size))
    return Walk(ids[0], ids[1], ids[2], costs[0], ids[3], ids[4], costs[1], ids[5], longest, budget)


@numba.njit(nogil=True, cache=True)
def find_fan(graph: Adjacency, entity: int, relation: int) -> tuple[int, int]:
    """The stretch of `graph.targets` that this relation leads to from this entity."""
    first, last = graph.first_fan[entity], graph.first_fan[entity + 1]
    fan = first + np.searchsorted(graph.fan_relation[first:last], relation)
    if fan < last and graph.fan_relation[fan] == relation:
        return graph.first_target[fan], graph.first_target[fan + 1]
    return 0, 0


@numba.njit(nogil=True, cache=True)
def explore(graph: Adjacency, start: int, walk: Walk) -> int:
    """Fill `walk` with the likeliest paths from `start`. Its bundles are 1 up to the result."""
    walk.end[0], walk.parent[0], walk.first_path[1] = start, -1, 1
    first, last, paths, bundles = 0, 1, 1, 1
    for length in range(1, walk.longest + 1):
        last_class, room = _admission(graph, walk, first, last)
        for path in range(first, last):
            entity, before = walk.end[path], walk.bundle[path]
            for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
                cost = walk.cost[before] + graph.fan_cost[fan]
                kind = min(int(2 * cost), _CLASSES - 1)
                if kind > last_class:
                    continue
                low, high = graph.first_target[fan], graph.first_target[fan + 1]
                if kind == last_class:
                    if high - low > room:
                        continue
                    room -= high - low
                for edge in range(low, high):
                    target, earlier = graph.targets[edge], path
                    while earlier >= 0 and walk.end[earlier] != target:
                        earlier = walk.parent[earlier]
                    if earlier < 0:
                        walk.end[paths], walk.parent[paths] = target, path
                        walk.bundle[paths] = bundles
                        back = graph.fan_cost[graph.fan_back[edge]]
                        walk.cost_back[paths] = walk.cost_back[path] + back
                        paths += 1
                if paths > walk.first_path[bundles]:
                    shifted = walk.body[before] * (graph.relations + 1)
                    walk.body[bundles] = shifted + graph.fan_relation[fan] + 1
                    walk.cost[bundles], walk.length[bundles] = cost, length
                    bundles += 1
                    walk.first_path[bundles] = paths
        first, last = last, paths
    return bundles


@numba.njit(nogil=True, cache=True)
def _admission(graph: Adjacency, walk: Walk, first: int, last: int) -> tuple[int, int]:
    """The class of bundles in which the budget runs out, and how many paths it has room for."""
    sizes = np.zeros(_CLASSES, np.int64)
    for path in range(first, last):
        entity, cost = walk.end[path], walk.cost[walk.bundle[path]]
        for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
            kind = min(int(2 * (cost + graph.fan_cost[fan])), _CLASSES - 1)
            sizes[kind] += graph.first_target[fan + 1] - graph.first_target[fan]
    room = walk.budget
    for kind in range(_CLASSES):
        if sizes[kind] > room:
            return kind, room
        room -= sizes[kind]
    return _CLASSES, 0


@numba.njit(nogil=True, cache=True)
def reverse_key(body: int, relation: int, relations: int) -> int:
    """The key of the same rule, read from the other end."""
    turned = 0
    while body:
        body, digit = divmod(body, relations + 1)
        turned = turned * (relations + 1) + (digit - 1 + relations // 2) % relations + 1
    return turned * relations + (relation + relations // 2) % relations


def unpack_body(body: int, relations: int) -> list[int]:
    """The directed relations of a body, in order."""
    steps = []
    while body:
        body, digit = divmod(body, relations + 1)
        steps.append(digit - 1)
    return steps[::-1]
