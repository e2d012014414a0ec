"""A weighted sum of other models' scores."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.config import EnsembleConfig
from kgmodels.graph import Graph
from kgmodels.module import Model
from kgmodels.queries import Ids, fold_of
from kgmodels.ranker import HasEntityVectors, Ranker, TwoWay, require

Weights = Sequence[float]


class Blend(Model):
    """`fold_weights` were each chosen without one fold. Empty if the weights were given."""

    def __init__(
        self,
        config: EnsembleConfig,
        members: Sequence[Model],
        weights: Weights,
        fold_weights: Sequence[Weights],
    ) -> None:
        super().__init__(config, members[0].graph)
        self.members, self.weights, self._fold_weights = members, weights, fold_weights
        for index, member in enumerate(members):
            self.add_module(str(index), member)

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        rankers = [member.ranker(graph, rows) for member in self.members]
        return BlendRanker(rankers, self.weights, self._fold_weights)

    def details(self) -> dict[str, Any]:
        return {
            "weights": list(self.weights),
            "members": [member.metadata() for member in self.members],
            "fold_weights": list(self._fold_weights),
        }


class BlendRanker(Ranker):
    def __init__(
        self,
        members: Sequence[Ranker],
        weights: Weights,
        fold_weights: Sequence[Weights] = (),
        by_fold: bool = False,
    ) -> None:
        super().__init__(members[0].graph, members[0].device)
        self._members, self._weights = members, weights
        self._fold_weights, self._by_fold = fold_weights, by_fold
        self._counted = [pair for pair in zip(members, weights, strict=True) if pair[1]]

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        if not self._by_fold:
            return self._sum(lambda member: member.scores(anchors, relations))
        folds = fold_of(anchors, relations % (2 * len(self.graph.relations)))
        weights = torch.tensor(self._fold_weights, device=self.device)[folds].T[..., None]
        parts = (member.scores(anchors, relations) for member in self._members)
        return reduce(Tensor.add_, map(Tensor.mul_, parts, weights))

    def scores_of(self, anchors: Tensor, relations: Tensor, candidates: Tensor) -> Tensor:
        if self._by_fold:
            return super().scores_of(anchors, relations, candidates)
        return self._sum(lambda member: member.scores_of(anchors, relations, candidates))

    def relation_scores(self, head: int, tail: int) -> Tensor:
        return self._sum(lambda member: member.relation_scores(head, tail))

    def entity_vectors(self) -> Tensor:
        parts = (require(member, HasEntityVectors).entity_vectors() for member, _ in self._counted)
        return torch.cat([functional.normalize(part) for part in parts], 1)

    def two_way(self) -> Ranker:
        members = [require(member, TwoWay).two_way() for member in self._members]
        return BlendRanker(members, self._weights, self._fold_weights, self._by_fold)

    def cross_fitted(self) -> Ranker:
        members = [member.cross_fitted() for member in self._members]
        return BlendRanker(members, self._weights, self._fold_weights, bool(self._fold_weights))

    @property
    def nbytes(self) -> int:
        return sum(member.nbytes for member in self._members)

    def _sum(self, scores_of: Callable[[Ranker], Tensor]) -> Tensor:
        (first, weight), *rest = self._counted
        total = scores_of(first).mul_(weight)
        for member, weight in rest:
            total.add_(scores_of(member), alpha=weight)
        return total
