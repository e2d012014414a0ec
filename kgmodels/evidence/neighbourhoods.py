"""What the surroundings of an anchor and a candidate say about linking them, path rules aside."""

import numba
import numpy as np

from kgmodels.evidence.adjacency import (
    Adjacency,
    Floats,
    Places,
    ShortIds,
    edges_of,
    find_group,
    inverse_of,
    size_of,
)
from kgmodels.evidence.hashing import empty_table, slot_of
from kgmodels.queries import Ids

SIMILARITIES = 4
COUNTS = 9
ATOM_FEATURES = 4

# Longer lists are sampled evenly, which bounds the work that a hub can cause.
_MOST_COMPARED = 32
_MOST_ATOMS = 128
_MOST_CANDIDATE_ATOMS = 512
_MOST_PEERS = 96
_SMOOTHING = 2


@numba.njit(nogil=True, cache=True, inline="always")
def _stride(count: int, most: int) -> int:
    return 1 + max(0, count - 1) // most


@numba.njit(nogil=True, cache=True, fastmath=True)
def _similarity(components: Floats, entity: int, others: Places) -> tuple[float, float]:
    """The greatest and the mean cosine with the others."""
    best, total, count = np.float32(-1), np.float32(0), 0
    for other in others[:: _stride(len(others), _MOST_COMPARED)]:
        cosine = np.float32(0)
        for k in range(components.shape[1]):
            cosine += components[entity, k] * components[other, k]
        best, total, count = max(best, cosine), total + cosine, count + 1
    return float(best), float(total / count)


@numba.njit(nogil=True, cache=True)
def gather_counts(
    graph: Adjacency,
    components: Floats,
    anchors: Ids,
    relations: Ids,
    shortlists: Ids,
    similarities: Floats,
    counts: Floats,
) -> None:
    """Degrees, and how like each end is to the entities that the other end already links to."""
    for query in range(len(anchors)):
        anchor, relation = anchors[query], relations[query]
        inverse = inverse_of(relation, graph.relations)
        for column, candidate in enumerate(shortlists[query]):
            if candidate < 0:
                continue
            like, count = similarities[query, column], counts[query, column]
            ends = (anchor, relation, inverse, candidate), (candidate, inverse, relation, anchor)
            for side, (entity, toward, away, other) in enumerate(ends):
                first, last = find_group(graph, entity, toward)
                if last > first:
                    linked = graph.targets[first:last]
                    like[2 * side], like[2 * side + 1] = _similarity(components, other, linked)
                edges, opposite = edges_of(graph, entity), find_group(graph, entity, away)
                count[4 * side] = graph.first_group[entity + 1] - graph.first_group[entity]
                count[4 * side + 1] = edges[1] - edges[0]
                count[4 * side + 2] = last - first
                count[4 * side + 3] = opposite[1] - opposite[0]
            count[8] = candidate == anchor


@numba.njit(nogil=True, cache=True, inline="always")
def _credit(cell: Floats, confidence: float, support: float) -> None:
    cell[1] = max(cell[1], min(cell[0], confidence))
    cell[0] = max(cell[0], confidence)
    cell[2] += confidence
    if support > 1:
        cell[3] += confidence * confidence


@numba.njit(nogil=True, cache=True)
def gather_atoms(
    graph: Adjacency, anchors: Ids, relations: Ids, shortlists: Ids, out: Floats
) -> None:
    """Rules with a constant, counted on the spot, into [queries, width, 2, ATOM_FEATURES].

    An *atom* is a relation to one entity, such as "speaks French"; the group that leads back from
    French lists its holders. Side 0 asks how many holders of an anchor's atom have the candidate
    as an answer; side 1, how many holders of a candidate's atom are answers of the anchor.
    """
    column_of = np.zeros(len(graph.first_group), np.int32)
    for query in range(len(anchors)):
        anchor, relation, shortlist = anchors[query], relations[query], shortlists[query]
        column_of[shortlist] = np.arange(1, len(shortlist) + 1)
        _anchor_atoms(graph, anchor, relation, column_of, out[query, :, 0])
        column_of[shortlist] = 0
        _candidate_atoms(graph, anchor, relation, shortlist, out[query, :, 1])


@numba.njit(nogil=True, cache=True)
def _anchor_atoms(
    graph: Adjacency, anchor: int, relation: int, column_of: ShortIds, out: Floats
) -> None:
    votes = np.zeros(len(out) + 1, np.int32)
    first, last = edges_of(graph, anchor)
    for edge in range(first, last, _stride(last - first, _MOST_ATOMS)):
        atom, voters = graph.group_back[edge], 0
        peers = graph.targets[graph.first_target[atom] : graph.first_target[atom + 1]]
        for peer in peers[:: _stride(len(peers), _MOST_PEERS)]:
            low, high = find_group(graph, peer, relation)
            if peer != anchor and high > low:
                voters += 1
                for answer in graph.targets[low : min(high, low + _MOST_PEERS)]:
                    votes[column_of[answer]] += 1
        if voters:
            for column in range(len(out)):
                if votes[column + 1]:
                    _credit(
                        out[column], votes[column + 1] / (voters + _SMOOTHING), votes[column + 1]
                    )
            votes[:] = 0


@numba.njit(nogil=True, cache=True)
def _candidate_atoms(
    graph: Adjacency, anchor: int, relation: int, shortlist: Ids, out: Floats
) -> None:
    low, high = find_group(graph, anchor, relation)
    if low == high:
        return
    stride = _stride(high - low, 2 * _MOST_PEERS)
    answers, most = graph.targets[low:high:stride], 0
    for answer in answers:
        most += len(_atoms_of(graph, answer))
    table = empty_table(most)
    holders = np.zeros(len(table), np.float32)
    # By an atom's low 16 bits. Most atoms fail this test, which needs no branch.
    may_be_held = np.zeros(2**16, np.bool_)
    for answer in answers:
        for atom in _atoms_of(graph, answer):
            slot = slot_of(table, atom + 1)
            table[slot] = atom + 1
            holders[slot] += 1
            may_be_held[np.uint16(atom)] = True
    likely = np.empty(_MOST_CANDIDATE_ATOMS, np.uint32)
    for column, candidate in enumerate(shortlist):
        if candidate >= 0:
            count, cell = 0, out[column]
            for atom in _atoms_of(graph, candidate):
                likely[count] = atom
                count += may_be_held[np.uint16(atom)]
            for atom in likely[:count]:
                held = holders[slot_of(table, atom + 1)]
                if held:
                    others = size_of(graph, atom) - 1
                    _credit(cell, min(others, stride * held) / (others + _SMOOTHING), held)


@numba.njit(nogil=True, cache=True)
def _atoms_of(graph: Adjacency, entity: int) -> Places:
    first, last = edges_of(graph, entity)
    return graph.group_back[first : min(last, first + _MOST_CANDIDATE_ATOMS)]
