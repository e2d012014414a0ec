"""The simple paths that leave an entity, within a fixed amount of work.

A path's *body* is its sequence of directed relations, packed into one integer. Its *chance* is
that of a walker who follows those relations and picks evenly among the entities each leads to.
Paths that extend one path by one relation share both, and form an *expansion*.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from kgmodels.evidence.adjacency import Adjacency, Places, edges_of, inverse_of, size_of
from kgmodels.queries import Ids

LONGEST_PATH = 6
# Expansions are admitted by chance, in classes a factor of √2 apart.
_CLASSES = 64


def affordable_length(graph: Adjacency, budget: int) -> int:
    """One step past the longest length whose walks fit the budget for a typical answer."""
    degrees = np.diff(graph.first_target[graph.first_group])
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
    """Room for one entity's paths. Path 0 is the empty one, and expansions go by length."""

    end: Places  # [paths]
    parent: Places  # [paths], the path that this one extends
    expansion: Places  # [paths]
    edge: Places  # [paths], its last step
    first_path: Places  # [expansions + 1]
    body: Ids  # [expansions]
    cost: NDArray[np.float64]  # [expansions], -log2 of the chance
    length: Places  # [expansions]
    longest: int
    budget: int  # the most paths of each length


@numba.njit(nogil=True, cache=True)
def new_walk(longest: int, budget: int) -> Walk:
    size = longest * budget + 2
    end, parent, expansion, edge, first_path, length = np.zeros((6, size), np.uint32)
    body, cost = np.zeros(size, np.int64), np.zeros(size)
    return Walk(end, parent, expansion, edge, first_path, body, cost, length, longest, budget)


@numba.njit(nogil=True, cache=True)
def explore(graph: Adjacency, start: int, walk: Walk) -> int:
    """Fill `walk` with the likeliest paths from `start`. Its expansions are 1 up to the result."""
    walk.end[0], walk.first_path[1] = start, 1
    first, last, paths, expansions = 0, 1, 1, 1
    for length in range(1, walk.longest + 1):
        last_class, room = _admission(graph, walk, first, last)
        for path in range(np.uint32(first), np.uint32(last)):
            entity, before = walk.end[path], walk.expansion[path]
            cost_before = walk.cost[before]
            if _class_of(cost_before) > last_class - (room == 0):
                continue
            shifted = walk.body[before] * (graph.relations + 1)
            for group in range(graph.first_group[entity], graph.first_group[entity + 1]):
                cost = cost_before + graph.group_cost[group]
                kind = _class_of(cost)
                if kind > last_class:
                    continue
                if kind == last_class:
                    if size_of(graph, group) > room:
                        continue
                    room -= size_of(graph, group)
                paths_before = paths
                # A path that comes back on itself is written and then overwritten, as is a
                # expansion left empty. Branching on either would be mispredicted too often.
                for edge in range(graph.first_target[group], graph.first_target[group + 1]):
                    target, earlier, is_new = graph.targets[edge], path, True
                    for _ in range(length):
                        is_new &= walk.end[earlier] != target
                        earlier = walk.parent[earlier]
                    slot = np.uint32(paths)
                    walk.end[slot], walk.edge[slot] = target, edge
                    walk.parent[slot], walk.expansion[slot] = path, expansions
                    paths += is_new
                slot = np.uint32(expansions)
                walk.body[slot] = shifted + graph.group_relation[group] + 1
                walk.cost[slot], walk.length[slot], walk.first_path[slot + 1] = cost, length, paths
                expansions += paths > paths_before
        first, last = last, paths
    return expansions


@numba.njit(nogil=True, cache=True)
def _admission(graph: Adjacency, walk: Walk, first: int, last: int) -> tuple[int, int]:
    """The class of expansions in which the budget runs out, and how many paths it has room for."""
    sizes, last_class, admitted = np.zeros(_CLASSES, np.int64), _CLASSES, 0
    for path in range(np.uint32(first), np.uint32(last)):
        entity, cost = walk.end[path], walk.cost[walk.expansion[path]]
        # A step never makes a path likelier, so most paths' groups need no look.
        if _class_of(cost) >= last_class:
            continue
        for group in range(graph.first_group[entity], graph.first_group[entity + 1]):
            kind = _class_of(cost + graph.group_cost[group])
            size = size_of(graph, group) * (kind < last_class)
            sizes[kind] += size
            admitted += size
        while admitted > walk.budget:
            last_class -= 1
            admitted -= sizes[last_class]
    return last_class, walk.budget - admitted


@numba.njit(nogil=True, cache=True, inline="always")
def _class_of(cost: float) -> int:
    return min(int(2 * cost), _CLASSES - 1)


@numba.njit(nogil=True, cache=True, inline="always")
def cost_back(graph: Adjacency, walk: Walk, path: int) -> float:
    """The cost of walking a path from its end."""
    cost = 0.0
    while path:
        cost += graph.group_cost[graph.group_back[walk.edge[path]]]
        path = walk.parent[path]
    return cost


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
