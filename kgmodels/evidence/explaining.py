"""The paths and rules that are shown to people."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.hashing import look_up_all
from kgmodels.evidence.paths import Walk, explore, new_walk, unpack_body
from kgmodels.evidence.rules import APPLIES, HOLDS, Rules, table_of
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.explanations import FoundPath, FoundRule, path_weights, varied
from kgmodels.graph import Graph
from kgmodels.queries import Ids

RULES_PER_RELATION = 5


def strongest_paths(
    source: Shortlister, anchor: int, relation: int, answers: list[int]
) -> list[list[FoundPath]]:
    """For each answer, the paths that say most, each by another rule and route."""
    graph, rules = source.graph, source.rules
    walk = new_walk(rules.longest, source.config.path_budget)
    ends = walk.end[: walk.first_path[explore(graph, anchor, walk)]]
    paths = np.flatnonzero(np.isin(ends[1:], answers)) + 1
    keys = walk.body[walk.expansion[paths]] * graph.relations + relation
    followed = look_up_all(*table_of(rules.index, relation), keys)
    paths, followed = paths[followed >= 0], followed[followed >= 0]
    weights = path_weights(rules.index.confidence[followed], _degrees_between(graph, walk, paths))
    order = np.argsort(-weights, kind="stable")
    paths, followed = paths[order], followed[order]

    def ending_at(answer: int) -> Iterator[FoundPath]:
        for place in np.flatnonzero(ends[paths] == answer):
            yield FoundPath(_entities_on(walk, paths[place]), _found_rule(rules, followed[place]))

    return [varied(ending_at(answer)) for answer in answers]


def _degrees_between(graph: Adjacency, walk: Walk, paths: Ids) -> NDArray[np.float64]:
    product, earlier = np.ones(len(paths)), walk.parent[paths]
    while earlier.any():
        entities = walk.end[earlier]
        first, last = (graph.first_target[graph.first_group[e]] for e in (entities, entities + 1))
        product *= np.where(earlier > 0, last - first, 1)
        earlier = walk.parent[earlier]
    return product


def matching_rules(
    rules: Rules, relation: int | None, mentions: list[NDArray[np.bool_]], page: slice
) -> tuple[list[FoundRule], int]:
    """Only those for finding tails: the others are the same rules, read from the other end."""
    directed, implied = rules.relations, rules.keys % rules.relations
    found = np.flatnonzero(implied < directed // 2 if relation is None else implied == relation)
    for mentioned in mentions:
        by_digit = np.concatenate([[False], mentioned, mentioned])
        bodies, is_kept = rules.keys[found] // directed, mentioned[implied[found]]
        while bodies.any():
            bodies, digits = np.divmod(bodies, directed + 1)
            is_kept |= by_digit[digits]
        found = found[is_kept]
    best = found[np.argsort(-rules.index.confidence[found], kind="stable")[page]]
    return [_found_rule(rules, rule) for rule in best], len(found)


def best_rules(rules: Rules, graph: Graph) -> list[dict[str, Any]]:
    """For each relation that has any, its most confident rules for finding tails."""
    directed = rules.relations
    order = np.lexsort((-rules.index.confidence, rules.keys % directed))
    bounds = np.searchsorted(rules.keys[order] % directed, np.arange(directed))
    return [
        {
            "relation": name,
            "rules": [
                _found_rule(rules, rule).named(graph).as_json()
                for rule in order[first:last][:RULES_PER_RELATION]
            ],
        }
        for name, first, last in zip(graph.relations.ids, bounds, bounds[1:], strict=False)
        if last > first
    ]


def _entities_on(walk: Walk, path: int) -> list[int]:
    entities = [int(walk.end[path])]
    while path:
        path = walk.parent[path]
        entities.append(int(walk.end[path]))
    return entities[::-1]


def _found_rule(rules: Rules, rule: int) -> FoundRule:
    body, implied = divmod(int(rules.keys[rule]), rules.relations)
    holds, applies = rules.counts[rule, [HOLDS, APPLIES]].tolist()
    confidence = float(rules.index.confidence[rule])
    return FoundRule(unpack_body(body, rules.relations), implied, holds, applies, confidence)
