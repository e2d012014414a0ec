"""What a graph says of one triple. Nothing here depends on the side that it was asked from."""

import numba
import numpy as np
import torch
from torch import Tensor

from kgmodels.confidence.links import MOST_PATHS, Links, between, count, find_paths
from kgmodels.confidence.statistics import Statistics, Tables
from kgmodels.evidence.adjacency import Adjacency, Floats, edges_of, inverse_of, signed
from kgmodels.evidence.threads import spread
from kgmodels.queries import Ids

# Of each end in turn. Its *peers* are the entities that share one of its edges, as two people share
# "speaks French", and they vote by whether they have the triple's other end as an answer.
ANSWERS, OPPOSITE, DEGREE, MEAN_ANSWERS, SEVERAL, AFFINITY, MOST_AFFINITY, SUMMED_AFFINITY = range(
    8
)
VOTERS, MOST_VOTE, SUMMED_VOTE = range(8, 11)
PER_END = 11
STEPS, BEST_STEP, PATHS, BEST_PATH, SUMMED, FROM_HEAD, FROM_TAIL, LOOP = range(22, 30)
FEATURES = 30

# Below these a feature counts as absent.
_FLOORS = np.array(
    2 * [0.2, 0.5, 1, 1, 0.02, 0.002, 0.002, 0.01, 1, 0.02, 0.02]
    + [0.5, 0.01, 1, 0.002, 0.002, 0.001, 0.001, 0.1],
    np.float32,
)
# Shares near one matter as much as those near zero, so these are also given as they are.
_SHARES = [
    *(end + share for end in (0, PER_END) for share in (AFFINITY, MOST_AFFINITY, MOST_VOTE)),
    *(BEST_STEP, BEST_PATH, FROM_HEAD, FROM_TAIL),
]
INPUTS = FEATURES + len(_SHARES)
_MOST_EDGES = _MOST_PEERS = 12
_TRIPLES_PER_THREAD = 256


def measure(statistics: Statistics, triples: Ids) -> Floats:
    """[triples, FEATURES]"""
    found, triples = np.zeros((len(triples), FEATURES), np.float32), np.ascontiguousarray(triples)

    def work(_: int, blocks: Ids) -> None:
        part = slice(blocks[0], blocks[-1] + _TRIPLES_PER_THREAD)
        _measure(
            statistics.adjacency, statistics.links, statistics.tables, triples[part], found[part]
        )

    spread(work, np.arange(0, len(triples) + 1, _TRIPLES_PER_THREAD))
    return found


def as_inputs(features: Floats) -> Tensor:
    parts = np.log1p(features / _FLOORS), features[:, _SHARES].clip(max=2)
    return torch.from_numpy(np.concatenate(parts, 1))


@numba.njit(nogil=True, cache=True)
def _measure(graph: Adjacency, links: Links, tables: Tables, triples: Ids, out: Floats) -> None:
    bodies, shares = np.empty(MOST_PATHS, np.int64), np.empty((MOST_PATHS, 3), np.float32)
    for row in range(len(triples)):
        head, relation, tail, cell = triples[row, 0], triples[row, 1], triples[row, 2], out[row]
        _measure_end(graph, links, tables, head, relation, tail, cell)
        inverse = inverse_of(relation, graph.relations)
        _measure_end(graph, links, tables, tail, inverse, head, cell[PER_END:])
        cell[LOOP] = head == tail
        for path in range(find_paths(graph, links, head, tail, bodies, shares)):
            rule = find(tables.rule_keys, bodies[path] * graph.relations + relation)
            confidence = tables.confidences[rule, 0]
            if bodies[path] < graph.relations:
                cell[STEPS] += 1
                cell[BEST_STEP] = max(cell[BEST_STEP], confidence)
            else:
                cell[PATHS] += shares[path, 0]
                cell[BEST_PATH] = max(cell[BEST_PATH], confidence)
                cell[SUMMED] += shares[path, 0] * confidence
                cell[FROM_HEAD] += shares[path, 1] * tables.confidences[rule, 1]
                cell[FROM_TAIL] += shares[path, 2] * tables.confidences[rule, 2]


@numba.njit(nogil=True, cache=True)
def find(keys: Ids, key: int) -> int:
    """The key's place, or else the last, whose values are zero."""
    place = np.searchsorted(keys, key)
    return int(place) if keys[place] == key else len(keys) - 1


@numba.njit(nogil=True, cache=True)
def _measure_end(
    graph: Adjacency,
    links: Links,
    tables: Tables,
    end: int,
    relation: int,
    other: int,
    cell: Floats,
) -> None:
    (first, last), directed, roles = edges_of(graph, end), graph.relations, 0
    cell[ANSWERS], cell[DEGREE] = count(graph, end, relation), last - first
    cell[OPPOSITE] = count(graph, end, inverse_of(relation, directed))
    cell[MEAN_ANSWERS], cell[SEVERAL] = tables.answers[relation, 0], tables.answers[relation, 1]
    for group in range(graph.first_group[end], graph.first_group[end + 1]):
        role = signed(graph.group_relation[group])
        affinity = tables.affinities[find(tables.role_keys, relation * directed + role)]
        cell[SUMMED_AFFINITY] += affinity
        if role != relation:
            cell[AFFINITY] += affinity
            cell[MOST_AFFINITY] = max(cell[MOST_AFFINITY], affinity)
            roles += 1
    cell[AFFINITY] /= max(roles, 1)

    for edge in range(first, last, 1 + (last - first) // (_MOST_EDGES + 1)):
        group, voters, votes = graph.group_back[edge], 0, 0
        low, high = signed(graph.first_target[group]), signed(graph.first_target[group + 1])
        for place in range(low, high, 1 + (high - low) // (_MOST_PEERS + 1)):
            peer = signed(graph.targets[place])
            if peer != end and count(graph, peer, relation):
                voters += 1
                for link in range(*between(graph, links, peer, other)):
                    votes += links.relations[link] == relation
        cell[VOTERS] += voters
        cell[MOST_VOTE] = max(cell[MOST_VOTE], votes / (voters + 1))
        cell[SUMMED_VOTE] += votes / (voters + 1)
