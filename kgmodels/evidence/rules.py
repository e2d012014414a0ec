"""Path rules: "a path with this body from x to y suggests relation(x, y)", counted in train."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from kgmodels.evidence.adjacency import Adjacency, ShortIds, edges_of
from kgmodels.evidence.hashing import empty_table, index_table, look_up, slot_of
from kgmodels.evidence.paths import explore, new_walk, reverse_key
from kgmodels.evidence.threads import spread
from kgmodels.queries import Ids

# Added to a rule's paths, so that two out of two does not look certain.
DOUBT = 5
_MOST_RULES = 2**22
# Rules are counted from a sample of the entities if there are more than this.
_MOST_STARTS = 50_000
_STARTS_AT_ONCE = 512
# Chances are added up as integers, so that the order of the additions cannot matter.
_CHANCE_BITS = 24

HOLDS, APPLIES, HOLDS_CHANCE, APPLIES_CHANCE = range(4)


class RuleIndex(NamedTuple):
    """A table for each implied relation, end to end. A query's own then stays in the cache."""

    first_slot: Ids  # [directed relations + 1]
    table: Ids
    places: Ids
    confidence: NDArray[np.float32]
    chance_confidence: NDArray[np.float32]
    """The confidence with each path weighted by its chance."""
    backwards: ShortIds
    """The same rule read from its other end, or -1 if that is not among the rules."""


@dataclass(frozen=True)
class Rules:
    """A rule *applies* to each path with its body from an entity that has its relation at all."""

    keys: Ids  # body * directed relations + relation, ascending
    counts: Ids  # [rules, 4]
    longest: int
    relations: int  # directed

    @cached_property
    def index(self) -> RuleIndex:
        holds, applies, holds_chance, applies_chance = self.counts.T
        implied = self.keys % self.relations
        ends = np.cumsum(np.bincount(implied, minlength=self.relations))
        groups = np.split(np.argsort(implied), ends[:-1])
        tables, places = zip(*(index_table(self.keys, some) for some in groups), strict=True)
        index = RuleIndex(
            np.cumsum([0, *map(len, tables)]),
            np.concatenate(tables),
            np.concatenate(places),
            (holds / (applies + DOUBT)).astype(np.float32),
            (holds_chance / (applies_chance + 2**_CHANCE_BITS)).astype(np.float32),
            np.empty(len(self.keys), np.int32),
        )
        _pair_up(index, self.keys, self.relations)
        return index


@numba.njit(nogil=True, cache=True, inline="always")
def table_of(rules: RuleIndex, relation: int) -> tuple[Ids, Ids]:
    """Where to `look_up` the keys of the rules that imply this relation."""
    first, last = rules.first_slot[relation], rules.first_slot[relation + 1]
    return rules.table[first:last], rules.places[first:last]


@numba.njit(nogil=True, cache=True)
def _pair_up(rules: RuleIndex, keys: Ids, relations: int) -> None:
    for rule, key in enumerate(keys):
        back = reverse_key(key // relations, key % relations, relations)
        table, places = table_of(rules, back % relations)
        rules.backwards[rule] = look_up(table, places, back)


def mine_rules(graph: Adjacency, longest: int, budget: int) -> Generator[float, None, Rules]:
    """Every rule that holds for at least two entities. Yields the share done."""
    starts = np.random.default_rng(0).permutation(len(graph.first_group) - 1)[:_MOST_STARTS]
    rounds = np.array_split(starts, -(-len(starts) // _STARTS_AT_ONCE))

    table = empty_table(min(_MOST_RULES, 64 * len(graph.targets)))
    sightings, filled = np.zeros(len(table), np.int32), 0
    for done, some in enumerate(rounds, 1):
        for found in spread(lambda _, part: _closing_rules(graph, part, longest, budget), some):
            filled = _note(table, sightings, found, filled)
        yield done / len(rounds) / 2
    keys = np.sort(table[sightings >= 2])

    bodies, first_rule = np.unique(keys // graph.relations, return_index=True)
    of_bodies = index_table(bodies, np.arange(len(bodies)))
    known = *of_bodies, np.append(first_rule, len(keys)), keys % graph.relations
    tallies: dict[int, Ids] = {}

    def count(thread: int, part: Ids) -> None:
        if thread not in tallies:
            tallies[thread] = np.zeros((len(keys), 4), np.int64)
        _count(graph, part, longest, budget, *known, tallies[thread])

    for done, some in enumerate(rounds, 1):
        spread(count, some)
        yield 0.5 + done / len(rounds) / 2
    return Rules(keys, np.sum(list(tallies.values()), axis=0), longest, graph.relations)


@numba.njit(nogil=True, cache=True)
def _link(graph: Adjacency, start: int, first_link: Ids) -> tuple[Ids, Ids]:
    """Chain the edges from `start` by target: `first_link[target]`, then `next_link`; 0 ends."""
    first, last = edges_of(graph, start)
    offset, size = first - 1, last - first + 1
    next_link, relation = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for group in range(graph.first_group[start], graph.first_group[start + 1]):
        for edge in range(graph.first_target[group], graph.first_target[group + 1]):
            link, target = edge - offset, graph.targets[edge]
            next_link[link], relation[link] = first_link[target], graph.group_relation[group]
            first_link[target] = link
    return next_link, relation


@numba.njit(nogil=True, cache=True)
def _unlink(graph: Adjacency, start: int, first_link: Ids) -> None:
    first, last = edges_of(graph, start)
    first_link[graph.targets[first:last]] = 0


@numba.njit(nogil=True, cache=True)
def _closing_rules(graph: Adjacency, starts: Ids, longest: int, budget: int) -> Ids:
    """The keys of the rules that hold for each start, once per start."""
    walk, first_link = new_walk(longest, budget), np.zeros(len(graph.first_group), np.int64)
    seen, taken = np.zeros(2**15, np.int64), np.zeros(2**14, np.int64)
    found = []
    for start in starts:
        next_link, relation = _link(graph, start, first_link)
        distinct = 0
        for path in range(1, walk.first_path[explore(graph, start, walk)]):
            link = first_link[walk.end[path]]
            while link and distinct < len(taken):
                body = walk.body[walk.expansion[path]]
                key = body * graph.relations + relation[link]
                slot = slot_of(seen, key)
                # "r suggests r" says nothing.
                if not seen[slot] and body != relation[link] + 1:
                    seen[slot], taken[distinct] = key, slot
                    distinct += 1
                    found.append(key)
                link = next_link[link]
        seen[taken[:distinct]] = 0
        _unlink(graph, start, first_link)
    return np.array(found)


@numba.njit(nogil=True, cache=True)
def _note(table: Ids, sightings: NDArray[np.int32], keys: Ids, filled: int) -> int:
    """Once the table is full only the rules in it are counted; common ones came early."""
    for key in keys:
        slot = slot_of(table, key)
        if not table[slot] and 2 * filled < len(table):
            table[slot] = key
            filled += 1
        sightings[slot] += table[slot] == key
    return filled


@numba.njit(nogil=True, cache=True)
def _count(
    graph: Adjacency,
    starts: Ids,
    longest: int,
    budget: int,
    bodies: Ids,
    body_places: Ids,
    first_rule: Ids,
    implied: Ids,
    counts: Ids,
) -> None:
    walk, first_link = new_walk(longest, budget), np.zeros(len(graph.first_group), np.int64)
    of_body, met = np.zeros((len(first_rule), 2), np.int64), np.zeros(len(walk.body), np.int64)
    has_relation = np.zeros(graph.relations, np.bool_)
    for start in starts:
        next_link, relation = _link(graph, start, first_link)
        distinct = 0
        for expansion in range(1, explore(graph, start, walk)):
            body = look_up(bodies, body_places, walk.body[expansion])
            if body < 0:
                continue
            if not of_body[body, 0]:
                met[distinct] = body
                distinct += 1
            chance = int(2 ** (_CHANCE_BITS - walk.cost[expansion]))
            for path in range(walk.first_path[expansion], walk.first_path[expansion + 1]):
                of_body[body, 0] += 1
                of_body[body, 1] += chance
                link = first_link[walk.end[path]]
                while link:
                    first, last = first_rule[body], first_rule[body + 1]
                    rule = first + np.searchsorted(implied[first:last], relation[link])
                    if rule < last and implied[rule] == relation[link]:
                        counts[rule, HOLDS] += 1
                        counts[rule, HOLDS_CHANCE] += chance
                    link = next_link[link]
        has_relation[relation[1:]] = True
        for body in met[:distinct]:
            for rule in range(first_rule[body], first_rule[body + 1]):
                if has_relation[implied[rule]]:
                    counts[rule, APPLIES] += of_body[body, 0]
                    counts[rule, APPLIES_CHANCE] += of_body[body, 1]
            of_body[body] = 0
        has_relation[relation[1:]] = False
        _unlink(graph, start, first_link)
