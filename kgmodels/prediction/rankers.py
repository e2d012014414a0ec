"""What is left of a model after training: something that scores every answer to a query."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from kgmodels.models.scorer import Scorer
from kgmodels.prediction.explanations import FoundPath
from kgmodels.queries import Ids


class Ranker(ABC):
    """The evaluator and `predict` both go through `scores`, so their ranks agree."""

    @abstractmethod
    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """[B, entities] float32 scores for directed relations, in a tensor the caller may alter."""

    @abstractmethod
    def relation_scores(self, head: int, tail: int) -> Tensor:
        """[relations] scores of the relations that could lead from head to tail."""

    @abstractmethod
    def entity_vectors(self) -> Tensor:
        """[entities, d] vectors in which similar entities point the same way."""

    @abstractmethod
    def tensors(self) -> dict[str, Tensor]:
        """Everything learned, for the checkpoint."""

    def details(self) -> dict[str, Any]:
        """Whatever else the checkpoint needs, as JSON."""
        return {}

    @abstractmethod
    def two_way(self) -> "Ranker":
        """A ranker whose relation r + 2R scores answers by asking for the anchor from them."""

    def scores_of(self, anchors: Tensor, relations: Tensor, candidates: Tensor) -> Tensor:
        """`scores`, rounding aside, of only these [B, width] candidates."""
        return self.scores(anchors, relations).gather(1, candidates)

    def log_probabilities(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """`scores` on a scale that compares across queries."""
        return self.scores(anchors, relations).log_softmax(1)

    def cross_fitted(self) -> "Ranker":
        """The ranker to measure on validation: one that was not fitted to the answers it ranks."""
        return self

    def confidences(self, anchors: Ids, relations: Ids, scores: Tensor) -> Tensor | None:
        """The calibrated chance that answers with these [B, k] scores are held-out facts."""
        return None

    def paths(self, anchor: int, relation: int, answers: list[int]) -> list[list[FoundPath]] | None:
        """The paths that support each answer, if this ranker explains itself."""
        return None

    @property
    def base(self) -> "Ranker":
        """The ranker underneath any re-ranking, which holds the vectors."""
        return self

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors().values())

    @property
    def device(self) -> torch.device:
        return next(iter(self.tensors().values())).device

    def on_device(self, ids: Ids) -> Tensor:
        return torch.from_numpy(ids).to(self.device)


@dataclass(frozen=True, eq=False)
class Embeddings(Ranker):
    scorer: Scorer
    entities: Tensor  # [entities, dim], already encoded
    relations: Tensor  # [2 * relations, size], by directed id

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        queries = self.scorer.queries(self.entities[anchors], self.relations, relations)
        return self.scorer.measure.scores(queries, self.entities)

    def scores_of(self, anchors: Tensor, relations: Tensor, candidates: Tensor) -> Tensor:
        queries = self.scorer.queries(self.entities[anchors], self.relations, relations)
        return self.scorer.measure.paired(queries[:, None], self.entities[candidates])

    def relation_scores(self, head: int, tail: int) -> Tensor:
        directed = torch.arange(len(self.relations), device=self.device)
        anchors = self.entities[[head, tail]].repeat_interleave(len(directed) // 2, 0)
        queries = self.scorer.queries(anchors, self.relations, directed)
        # With reciprocal relations the two directions differ, and each is half of the evidence.
        return self.scorer.measure.paired(queries, anchors.flip(0)).view(2, -1).mean(0)

    def two_way(self) -> Ranker:
        turned = self.scorer.inverse(self.relations).roll(len(self.relations) // 2, 0)
        return replace(self, relations=torch.cat([self.relations, turned]))

    def entity_vectors(self) -> Tensor:
        return self.entities

    def tensors(self) -> dict[str, Tensor]:
        return {"entities": self.entities, "relations": self.relations}
