"""A weighted sum of other models' scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.checkpoint import nest, unnest
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.stored import NamedRanker
from kgmodels.queries import fold_of


@dataclass(frozen=True, eq=False)
class Blend(Ranker):
    members: Sequence[NamedRanker]
    weights: Sequence[float]
    fold_weights: Sequence[Sequence[float]] = ()
    """For each fold, weights that were chosen without it. Empty if the weights were given."""
    directed: int = 0
    by_fold: bool = False

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        if not self.by_fold:
            return self._sum(lambda ranker: ranker.scores(anchors, relations))
        folds = fold_of(anchors, relations % self.directed)
        weights = torch.tensor(self.fold_weights, device=self.device)[folds].T[..., None]
        parts = (member.ranker.scores(anchors, relations) for member in self.members)
        return reduce(Tensor.add_, map(Tensor.mul_, parts, weights))

    def relation_scores(self, head: int, tail: int) -> Tensor:
        return self._sum(lambda ranker: ranker.relation_scores(head, tail))

    def entity_vectors(self) -> Tensor:
        parts = [functional.normalize(ranker.entity_vectors()) for ranker, _ in self._counted()]
        return torch.cat(parts, 1)

    def two_way(self) -> Ranker:
        return self._of_each(lambda ranker: ranker.two_way())

    def cross_fitted(self) -> Ranker:
        each = self._of_each(lambda ranker: ranker.cross_fitted())
        return replace(each, by_fold=bool(self.fold_weights))

    @property
    def device(self) -> torch.device:
        return self.members[0].ranker.device

    def tensors(self) -> dict[str, Tensor]:
        return {
            key: tensor
            for index, member in enumerate(self.members)
            for key, tensor in nest(str(index), member.ranker.tensors()).items()
        }

    def details(self) -> dict[str, Any]:
        folds = {"fold_weights": list(self.fold_weights), "directed": self.directed}
        return {"weights": list(self.weights), "members": [m.facts() for m in self.members]} | folds

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor], details: Mapping[str, Any]) -> Self:
        members = [
            NamedRanker.restore(unnest(str(index), tensors), facts)
            for index, facts in enumerate(details["members"])
        ]
        return cls(
            members, details["weights"], details.get("fold_weights", ()), details.get("directed", 0)
        )

    def _of_each(self, change: Callable[[Ranker], Ranker]) -> Self:
        return replace(self, members=[replace(m, ranker=change(m.ranker)) for m in self.members])

    def _counted(self) -> list[tuple[Ranker, float]]:
        pairs = zip(self.members, self.weights, strict=True)
        return [(member.ranker, weight) for member, weight in pairs if weight]

    def _sum(self, scores_of: Callable[[Ranker], Tensor]) -> Tensor:
        (first, weight), *rest = self._counted()
        total = scores_of(first).mul_(weight)
        for ranker, weight in rest:
            total.add_(scores_of(ranker), alpha=weight)
        return total
