"""A weighted sum of other models' scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.checkpoint import nest, unnest
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.stored import NamedRanker


@dataclass(frozen=True, eq=False)
class Blend(Ranker):
    members: Sequence[NamedRanker]
    weights: Sequence[float]

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        return self._sum(lambda ranker: ranker.scores(anchors, relations))

    def relation_scores(self, head: int, tail: int) -> Tensor:
        return self._sum(lambda ranker: ranker.relation_scores(head, tail))

    def entity_vectors(self) -> Tensor:
        parts = [functional.normalize(ranker.entity_vectors()) for ranker, _ in self._counted()]
        return torch.cat(parts, 1)

    def two_way(self) -> Ranker:
        return self._of_each(lambda ranker: ranker.two_way())

    def cross_fitted(self) -> Ranker:
        return self._of_each(lambda ranker: ranker.cross_fitted())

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
        return {"weights": list(self.weights), "members": [m.facts() for m in self.members]}

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor], details: Mapping[str, Any]) -> Self:
        members = [
            NamedRanker.restore(unnest(str(index), tensors), facts)
            for index, facts in enumerate(details["members"])
        ]
        return cls(members, details["weights"])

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
