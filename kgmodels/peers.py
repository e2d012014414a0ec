"""For an entity that a model never saw, the known entities that it most resembles.

Two entities are *peers* if they share edges, as two towns share "lies in the Chicago time zone".
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import Graph
from kgmodels.queries import AnswerIndex, Ids, both_directions

PEERS = 5
_MOST_REMEMBERED = 2**16
# A hub shares edges with everything, and says little about any one entity.
_DEGREE_POWER = 0.4


class StandIns(NamedTuple):
    new: Ids  # [n], positions in the later graph
    peers: Ids  # [n, PEERS], positions in the model's graph, likest first
    weights: NDArray[np.float32]  # [n, PEERS], 0 where there are no more peers


class Peers:
    def __init__(self, graph: Graph) -> None:
        self._holders = AnswerIndex(graph.train, graph.stats)
        self._degrees = np.bincount(graph.train[:, ::2].ravel(), minlength=len(graph.entities))
        # After each small change to a graph, nearly all new entities have the edges they had.
        self._of_edges = lru_cache(_MOST_REMEMBERED)(self._find)

    def of_new(self, graph: Graph, rows: Ids) -> StandIns:
        """`rows` has the model's number for each of the graph's entities, or -1."""
        is_new, facts = rows < 0, graph.train
        facts = facts[is_new[facts[:, 0]] != is_new[facts[:, 2]]]
        anchors, relations, answers = both_directions(facts, len(graph.relations))
        edges = np.stack([answers, rows[anchors], relations], 1)[is_new[answers]]
        edges = edges[np.lexsort(edges.T[::-1])]
        new = np.flatnonzero(is_new)
        shape = len(new), PEERS
        found = StandIns(new, np.zeros(shape, np.int64), np.zeros(shape, np.float32))
        starts, ends = (edges[:, 0].searchsorted(new, side) for side in ("left", "right"))
        for row in np.flatnonzero(ends > starts):
            peers, weights = self._of_edges(edges[starts[row] : ends[row], 1:].tobytes())
            found.peers[row, : len(peers)], found.weights[row, : len(peers)] = peers, weights
        return found

    def _find(self, edges: bytes) -> tuple[Ids, NDArray[np.float64]]:
        counts, holders = self._holders.answers(*np.frombuffer(edges, np.int64).reshape(-1, 2).T)
        rarities = np.log1p(len(self._degrees) / counts.clip(1)) ** 2
        peers, places = np.unique(holders, return_inverse=True)
        shared = np.bincount(places, np.repeat(rarities, counts), len(peers))
        likeness = shared / self._degrees[peers] ** _DEGREE_POWER
        best = np.argsort(-likeness, kind="stable")[:PEERS]
        return peers[best], likeness[best] ** 2
