"""The paths and rules that are shown to people."""

from typing import Any

import numpy as np

from kgmodels.evidence.hashing import look_up_all
from kgmodels.evidence.paths import Walk, explore, new_walk, unpack_body
from kgmodels.evidence.rules import APPLIES, HOLDS, Rules, table_of
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.explanations import FoundPath, FoundRule
from kgmodels.graph import Graph

PATHS_PER_ANSWER = 3
RULES_PER_RELATION = 5


def strongest_paths(
    source: Shortlister, anchor: int, relation: int, answers: list[int]
) -> list[list[FoundPath]]:
    """For each answer, the paths of its most confident rules, each by another route."""
    graph, rules = source.graph, source.rules
    walk = new_walk(rules.longest, source.config.path_budget)
    ends = walk.end[: walk.first_path[explore(graph, anchor, walk)]]
    paths = np.flatnonzero(np.isin(ends[1:], answers)) + 1
    keys = walk.body[walk.expansion[paths]] * graph.relations + relation
    followed = look_up_all(*table_of(rules.index, relation), keys)
    paths, followed = paths[followed >= 0], followed[followed >= 0]
    order = np.argsort(-rules.index.confidence[followed], kind="stable")

    best: dict[int, list[FoundPath]] = {answer: [] for answer in answers}
    for path, rule, end in np.stack([paths, followed, ends[paths]], 1)[order].tolist():
        if len(best[end]) < PATHS_PER_ANSWER:
            found = FoundPath(_entities_on(walk, path), _found_rule(rules, rule))
            if not any(_repeats(found, other) for other in best[end]):
                best[end].append(found)
    return list(best.values())


def _repeats(path: FoundPath, other: FoundPath) -> bool:
    """A symmetric relation gives the same walk under several rules."""
    return path.rule == other.rule or path.entities == other.entities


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
