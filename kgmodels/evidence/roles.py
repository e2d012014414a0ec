"""A base with no table: an entity is known by its roles, the directed relations that it has."""

from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from kgmodels.config import RunConfig
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.graph import Graph
from kgmodels.graph.indexes import index_of
from kgmodels.module import Model
from kgmodels.queries import Ids
from kgmodels.randomness import global_seed
from kgmodels.ranker import Ranker

_COMPONENTS = 48
_MOST_KEPT_SCORES = 2**24
# What any entity with a fact gets in a role that nothing suggests for it, and what the others get.
_UNLIKELY, _ABSENT = 1e-4, 1e-12


class Roles(Model):
    """score(h, r, t) = log(t's count in that role + the mean of P(that role | a role of t))

    P is counted in the graph that it was fitted on. `axes` are the principal axes of that graph's
    tf-idf matrix of entities by roles, with the idf folded in.
    """

    name = "roles"
    axes: Tensor

    def __init__(self, config: RunConfig, graph: Graph, axes: Tensor) -> None:
        super().__init__(config, graph)
        self.register_buffer("axes", axes)

    @classmethod
    def fit(cls, config: RunConfig, graph: Graph) -> Self:
        counts = index_of(Adjacency, graph).roles()
        holders = counts.sign().sum(0)
        idf = np.log((1 + (counts.sum(1) > 0).sum()) / (1 + holders)) + 0.1
        weighted = counts.log1p() * idf
        lengths = np.sqrt(weighted.power(2).sum(1)).clip(1e-9)
        units = weighted / lengths[:, None]
        moments = torch.from_numpy((units.T @ units).toarray()).float()
        with global_seed(0):
            axes = torch.svd_lowrank(moments, min(_COMPONENTS, len(moments)), niter=4)[0]
        return cls(config, graph, (axes * torch.from_numpy(idf).float()[:, None]).contiguous())

    @cached_property
    def suggested(self) -> sparse.csr_array:
        """[role, given role]: the share of those with the second that have the first too."""
        held = index_of(Adjacency, self.graph).roles().sign()
        return sparse.csr_array((held.T @ held) / held.sum(0).clip(1))

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        return RoleRanker(self, graph)


class RoleRanker(Ranker):
    def __init__(self, model: Roles, graph: Graph) -> None:
        super().__init__(graph, torch.device("cpu"))
        counts = index_of(Adjacency, graph).roles()
        self._model, self._counts = model, counts
        held, roles, suggested = counts.sign(), np.diff(counts.indptr), model.suggested
        floors = np.where(roles > 0, _UNLIKELY, _ABSENT).astype(np.float32)

        @lru_cache(max(1, _MOST_KEPT_SCORES // len(roles)))
        def in_role(role: int) -> Tensor:
            chosen = (np.arange(counts.shape[1]) == role).astype(np.float32)
            summed = held @ (chosen @ suggested)
            return torch.from_numpy(counts @ chosen + summed / roles.clip(1) + floors).float().log()

        self._in_role = in_role

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """Of D directed relations, r + D scores the anchor in its role, alike for every answer."""
        directed, rows = self._counts.shape[1], []
        for anchor, relation in zip(anchors.tolist(), relations.tolist(), strict=True):
            if relation < directed:
                rows.append(self._in_role((relation + directed // 2) % directed))
            else:
                of_anchors = self._in_role(relation - directed)
                rows.append(of_anchors[anchor].expand_as(of_anchors))
        return torch.stack(rows)

    def two_way(self) -> Ranker:
        return self

    def entity_vectors(self) -> Tensor:
        return normalize(torch.from_numpy(self._counts.log1p() @ self._model.axes.numpy()))

    @property
    def nbytes(self) -> int:
        entities, directed = self._counts.shape
        return int(4 * min(_MOST_KEPT_SCORES, entities * directed) + 3 * self._counts.data.nbytes)
