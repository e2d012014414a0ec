"""What counting tells of a graph: which roles go together, and which short paths suggest a fact.

An entity has the *role* r if it has an edge of the directed relation r.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgmodels.confidence.links import Links, closed_paths
from kgmodels.evidence.adjacency import Adjacency, Floats
from kgmodels.graph import Graph
from kgmodels.graph.indexes import index_of
from kgmodels.queries import Ids

_MOST_FACTS = 30_000
# Added to what a rule applies to, so that two out of two does not look certain.
_SMOOTHING = 3
_FEW_EXCEPTIONS = 0.05


class Tables(NamedTuple):
    """Sorted keys, each with a last one that is never asked for, and their values."""

    role_keys: Ids  # relation * D + role
    affinities: Floats  # the share of the role's holders that have the relation
    rule_keys: Ids  # body * D + relation
    confidences: Floats  # [rules, 3]: per path, and per walk from the head and from the tail
    answers: Floats  # [D, 2]: the mean answers of a query, and the share that has several


class Statistics:
    """With `tables` from an earlier state of the graph, nothing is counted again."""

    def __init__(self, graph: Graph, tables: Tables | None = None) -> None:
        self.graph = graph
        self.adjacency, self.links = index_of(Adjacency, graph), index_of(Links, graph)
        self.tables = tables or self._count()

    @cached_property
    def counts(self) -> sparse.csr_array:
        return self.adjacency.roles().astype(np.float64)

    @cached_property
    def holders(self) -> sparse.csc_array:
        return self.counts.sign().tocsc()

    @cached_property
    def together(self) -> sparse.csr_array:
        """[D, D]: how many entities have both roles."""
        return sparse.csr_array(self.holders.T @ self.holders).sorted_indices()

    def commonest(self, role: int, count: int) -> Ids:
        """The entities with the most edges in this role, repeated if there are too few."""
        adjacency = self.adjacency
        groups = np.flatnonzero(adjacency.group_relation == role)
        best = groups[np.argsort(-adjacency.group_cost[groups], kind="stable")[:count]]
        return np.resize(adjacency.first_group.searchsorted(np.uint32(best), "right") - 1, count)

    def _count(self) -> Tables:
        counts, directed = self.counts, self.adjacency.relations
        pairs, held = self.together.tocoo(), np.maximum(self.together.diagonal(), 1)
        answers = np.stack([counts.sum(0), (counts > 1).sum(0)], 1) / held[:, None]
        return Tables(
            *_ended(
                pairs.row.astype(np.int64) * directed + pairs.col, pairs.data / held[pairs.col]
            ),
            *_ended(*self._rules(counts)),
            answers.astype(np.float32),
        )

    def affinity(self, relation: int) -> NDArray[np.float64]:
        """For each entity, the highest share of those with one of its roles that have this one."""
        found, tables, directed = (
            np.zeros(len(self.graph.entities)),
            self.tables,
            self.adjacency.relations,
        )
        first, last = tables.role_keys.searchsorted(
            [relation * directed, (relation + 1) * directed]
        )
        for place in first + np.argsort(tables.affinities[first:last]):
            role = tables.role_keys[place] % directed
            holders = self.holders.indices[slice(*self.holders.indptr[role : role + 2])]
            found[holders] = tables.affinities[place]
        return found

    def has_one_value(self, relation: int) -> bool:
        return bool(self.tables.answers[relation, 1] < _FEW_EXCEPTIONS)

    def is_symmetric(self, relation: int) -> bool:
        directed, tables = self.adjacency.relations, self.tables
        key = (relation + directed // 2) * directed + relation
        place = tables.rule_keys.searchsorted(key)
        return bool(tables.rule_keys[place] == key and tables.confidences[place, 0] >= 0.5)

    def _rules(self, counts: sparse.csr_array) -> tuple[Ids, NDArray[np.float64]]:
        facts, directed = self.graph.train, self.adjacency.relations
        sample = np.ascontiguousarray(facts[:: 1 + len(facts) // _MOST_FACTS])
        seen, shares = closed_paths(self.adjacency, self.links, sample)
        keys, places, times = np.unique(seen, return_inverse=True, return_counts=True)
        holds = np.stack([np.bincount(places, share, len(keys)) for share in shares.T], 1)
        bodies, relations = np.divmod(keys, directed)
        kept = (times > 1) & (bodies != relations)
        keys, holds, bodies, relations = (x[kept] for x in (keys, holds, bodies, relations))
        if not len(keys):
            return keys, holds

        inverse = np.roll(np.arange(directed), directed // 2)
        is_step = bodies < directed
        one, two = np.where(is_step, bodies, bodies // directed - 1), bodies % directed
        paths = sparse.csr_array(counts.T @ counts)[inverse[one], two]
        walks = self.together[one, relations], self.together[inverse[two], inverse[relations]]
        applies = np.where(is_step, counts.sum(0)[one], np.stack([paths, *walks])).T
        return keys, np.minimum(1, holds * (len(facts) / len(sample)) / (applies + _SMOOTHING))


def _ended(keys: Ids, values: NDArray[np.float64]) -> tuple[Ids, Floats]:
    padded = np.concatenate([values, np.zeros((1, *values.shape[1:]))])
    return np.append(keys, np.iinfo(np.int64).max), padded.astype(np.float32)
