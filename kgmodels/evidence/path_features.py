"""What the paths from a query's anchor say about each shortlisted answer."""

import numba
import numpy as np

from kgmodels.evidence.adjacency import Adjacency, Floats, Places, ShortIds, find_group
from kgmodels.evidence.hashing import look_up_all
from kgmodels.evidence.paths import Walk, cost_back, explore, new_walk
from kgmodels.evidence.rules import RuleIndex, table_of
from kgmodels.queries import Ids

# For each length of path. The first two count every path, the others those that follow a rule.
# The last three read the path and its rule from the candidate's end.
PATHS, CHANCE, BEST, SUMMED, EXPECTED, BEST_EXPECTED, BEST_BACK, EXPECTED_BACK, BOTH_WAYS = range(9)
# Below these a feature counts as absent.
FLOORS = np.array([1, 1e-4, 1e-3, 1e-3, 1e-5, 1e-5, 1e-3, 1e-5, 1e-5], np.float32)

# With direct links masked, a one-step rule weaker than this would only betray the link.
_WEAK_RULE = 0.1


@numba.njit(nogil=True, cache=True)
def gather_paths(
    graph: Adjacency,
    rules: RuleIndex,
    longest: int,
    budget: int,
    direct_links: bool,
    anchors: Ids,
    relations: Ids,
    by_rules: int,
    shortlists: Ids,
    out: Floats,
) -> None:
    """Let rules replace the last `by_rules` of each shortlist, and fill the features per length.

    The shortlists come in the base model's order, with -1 where there are too few candidates.
    """
    walk, expansions = new_walk(longest, budget), 0
    summed = np.zeros(len(graph.first_group), np.float32)
    column_of = np.zeros(len(graph.first_group), np.int32)
    for query in range(len(anchors)):
        if query == 0 or anchors[query] != anchors[query - 1]:
            expansions = explore(graph, anchors[query], walk)
        keys = walk.body[:expansions] * graph.relations + relations[query]
        rule_of = look_up_all(*table_of(rules, relations[query]), keys)
        if not direct_links:
            for expansion in np.flatnonzero((walk.length[:expansions] == 1) & (rule_of >= 0)):
                if rules.confidence[rule_of[expansion]] < _WEAK_RULE:
                    rule_of[expansion] = -1

        shortlist = shortlists[query]
        first, last = find_group(graph, anchors[query], relations[query])
        if shortlist[-1] >= 0:
            _nominate(
                walk,
                expansions,
                rules,
                rule_of,
                graph.targets[first:last],
                by_rules,
                shortlist,
                summed,
            )

        # Columns count from 1, so that 0 can mean "not shortlisted". Id -1 lands on a spare cell.
        column_of[shortlist] = np.arange(1, len(shortlist) + 1)
        _credit_paths(graph, walk, expansions, rules, rule_of, direct_links, column_of, out[query])
        column_of[shortlist] = 0


@numba.njit(nogil=True, cache=True)
def _credit_paths(
    graph: Adjacency,
    walk: Walk,
    expansions: int,
    rules: RuleIndex,
    rule_of: Ids,
    direct_links: bool,
    column_of: ShortIds,
    out: Floats,
) -> None:
    """Add each path that ends in the shortlist to its candidate's features."""
    arriving, count = np.empty(walk.first_path[expansions], np.uint32), 0
    for path in range(1, walk.first_path[expansions]):
        arriving[count] = path
        count += column_of[walk.end[path]] > 0
    for path in arriving[:count]:
        expansion, column = walk.expansion[path], column_of[walk.end[path]] - 1
        cell, rule = out[column, walk.length[expansion] - 1], rule_of[expansion]
        chance = np.exp2(-np.float32(walk.cost[expansion]))
        if direct_links or walk.length[expansion] > 1:
            cell[PATHS] += 1
            cell[CHANCE] += chance
        if rule >= 0:
            expected = chance * rules.chance_confidence[rule]
            cell[BEST] = max(cell[BEST], rules.confidence[rule])
            cell[SUMMED] += rules.confidence[rule]
            cell[EXPECTED] += expected
            cell[BEST_EXPECTED] = max(cell[BEST_EXPECTED], expected)
            back = rules.backwards[rule]
            if back >= 0:
                chance = np.exp2(-np.float32(cost_back(graph, walk, path)))
                expected_back = chance * rules.chance_confidence[back]
                cell[BEST_BACK] = max(cell[BEST_BACK], rules.confidence[back])
                cell[EXPECTED_BACK] += expected_back
                cell[BOTH_WAYS] += np.sqrt(expected * expected_back)


@numba.njit(nogil=True, cache=True)
def _nominate(
    walk: Walk,
    expansions: int,
    rules: RuleIndex,
    rule_of: Ids,
    known: Places,
    count: int,
    shortlist: Ids,
    summed: Floats,
) -> None:
    """Put the entities with the most summed confidence in the shortlist's last `count` places."""
    reached, distinct = np.empty(walk.first_path[expansions], np.int64), 0
    for expansion in range(1, expansions):
        if rule_of[expansion] >= 0:
            confidence = rules.confidence[rule_of[expansion]]
            for path in range(walk.first_path[expansion], walk.first_path[expansion + 1]):
                reached[distinct] = walk.end[path]
                distinct += summed[walk.end[path]] == 0
                summed[walk.end[path]] += confidence
    reached, kept = reached[:distinct], len(shortlist) - count
    summed[known] = 0
    summed[shortlist[:kept]] = 0
    totals = summed[reached]
    bar = np.partition(totals, -count)[-count] if distinct > count > 0 else 0
    nominees = reached[totals > bar][:count]
    summed[reached] = 0
    summed[nominees] = 1
    runners_up = shortlist[kept:][summed[shortlist[kept:]] == 0]
    shortlist[kept:] = np.concatenate((nominees, runners_up))[:count]
    summed[nominees] = 0
