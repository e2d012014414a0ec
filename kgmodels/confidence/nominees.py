"""The tails that a graph's short paths suggest for a query."""

import numba
import numpy as np

from kgmodels.confidence.features import find
from kgmodels.confidence.links import Links
from kgmodels.confidence.statistics import Statistics, Tables
from kgmodels.evidence.adjacency import Adjacency, edges_of, find_group, signed
from kgmodels.queries import Ids

_WIDTH = 16
# A rule of one step below this is too weak to suggest a fact by itself.
_STRONG = 0.2


def nominate(statistics: Statistics, heads: Ids, relations: Ids, walks: int = 0) -> Ids:
    """[n, 3] triples, with repeats: what one step implies, and where some random walks end."""
    tails = np.full((len(heads), _WIDTH), -1)
    given = statistics.adjacency, statistics.links, statistics.tables
    _nominate(*given, np.ascontiguousarray(heads), np.ascontiguousarray(relations), walks, tails)
    rows, columns = np.nonzero(tails >= 0)
    return np.stack([heads[rows], relations[rows], tails[rows, columns]], 1)


@numba.njit(nogil=True, cache=True)
def _pick(first: int, last: int) -> int:
    return first + int(np.random.random() * (last - first))


@numba.njit(nogil=True, cache=True)
def _nominate(
    graph: Adjacency, links: Links, tables: Tables, heads: Ids, asked: Ids, walks: int, out: Ids
) -> None:
    np.random.seed(0)
    directed = graph.relations
    for row in range(len(heads)):
        (first, last), relation, filled = edges_of(graph, heads[row]), asked[row], 0
        start = first
        while start < last:
            stop, is_implied, is_known = start, False, False
            while stop < last and links.neighbours[stop] == links.neighbours[start]:
                rule = find(tables.rule_keys, links.relations[stop] * directed + relation)
                is_implied |= tables.confidences[rule, 0] >= _STRONG
                is_known |= links.relations[stop] == relation
                stop += 1
            if is_implied and not is_known and filled < _WIDTH:
                out[row, filled] = links.neighbours[start]
                filled += 1
            start = stop

        for walk in range(walks if last > first else 0):
            edge, tail = _pick(first, last), -1
            if walk % 2:  # To a peer, and on to one of its answers.
                group = graph.group_back[edge]
                place = _pick(
                    signed(graph.first_target[group]), signed(graph.first_target[group + 1])
                )
                low, high = find_group(graph, signed(graph.targets[place]), relation)
                if high > low:
                    tail = signed(graph.targets[_pick(low, high)])
            else:
                link = _pick(*edges_of(graph, signed(links.neighbours[edge])))
                body = directed + links.relations[edge] * directed + links.relations[link]
                if tables.confidences[find(tables.rule_keys, body * directed + relation), 0]:
                    tail = links.neighbours[link]
            for column in range(filled):
                tail = -1 if out[row, column] == tail else tail
            if tail >= 0 and filled < _WIDTH:
                out[row, filled] = tail
                filled += 1
