"""The simple paths that leave an entity, within a fixed amount of work.

A path's *body* is its sequence of directed relations, packed into one integer. Its *chance* is
that of a walker who follows those relations and picks evenly among the entities each leads to.
Paths that extend one path by one relation share both, and form a *bundle*.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from kgmodels.evidence.adjacency import Adjacency, edges_of, inverse_of
from kgmodels.queries import Ids

LONGEST_PATH = 6
# Bundles are admitted by chance, in classes a factor of √2 apart.
_CLASSES = 64


def affordable_length(graph: Adjacency, budget: int) -> int:
    """One step past the longest length whose walks fit the budget for a typical answer."""
    degrees = np.diff(graph.first_target[graph.first_fan])
    walks, length = degrees.astype(np.float64), 2
    while length < longest_packable(graph.relations):
        walks = _one_step_longer(graph, walks)
        if np.median(np.repeat(walks, degrees), overwrite_input=True) > 16 * budget:
            break
        length += 1
    return length


@numba.njit(nogil=True, cache=True)
def _one_step_longer(graph: Adjacency, walks: NDArray[np.float64]) -> NDArray[np.float64]:
    longer = np.zeros_like(walks)
    for entity in range(len(walks)):
        for edge in range(*edges_of(graph, entity)):
            longer[entity] += walks[graph.targets[edge]]
    return longer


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
def explore(graph: Adjacency, start: int, walk: Walk) -> int:
    """Fill `walk` with the likeliest paths from `start`. Its bundles are 1 up to the result."""
    walk.end[0], walk.parent[0], walk.first_path[1] = start, -1, 1
    first, last, paths, bundles = 0, 1, 1, 1
    for length in range(1, walk.longest + 1):
        last_class, room = _admission(graph, walk, first, last)
        for path in range(first, last):
            entity, before = walk.end[path], walk.bundle[path]
            if _class_of(walk.cost[before]) > last_class - (room == 0):
                continue
            for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
                cost = walk.cost[before] + graph.fan_cost[fan]
                kind = _class_of(cost)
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
    sizes, last_class, admitted = np.zeros(_CLASSES, np.int64), _CLASSES, 0
    for path in range(first, last):
        entity, cost = walk.end[path], walk.cost[walk.bundle[path]]
        # A step never makes a path likelier, so most paths' fans need no look.
        if _class_of(cost) >= last_class:
            continue
        for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
            kind = _class_of(cost + graph.fan_cost[fan])
            size = (graph.first_target[fan + 1] - graph.first_target[fan]) * (kind < last_class)
            sizes[kind] += size
            admitted += size
        while admitted > walk.budget:
            last_class -= 1
            admitted -= sizes[last_class]
    return last_class, walk.budget - admitted


@numba.njit(nogil=True, cache=True, inline="always")
def _class_of(cost: float) -> int:
    return min(int(2 * cost), _CLASSES - 1)


@numba.njit(nogil=True, cache=True)
def reverse_key(body: int, relation: int, relations: int) -> int:
    """The key of the same rule, read from the other end."""
    turned = 0
    while body:
        body, digit = divmod(body, relations + 1)
        turned = turned * (relations + 1) + inverse_of(digit - 1, relations) + 1
    return turned * relations + inverse_of(relation, relations)


def unpack_body(body: int, relations: int) -> list[int]:
    """The directed relations of a body, in order."""
    steps = []
    while body:
        body, digit = divmod(body, relations + 1)
        steps.append(digit - 1)
    return steps[::-1]
