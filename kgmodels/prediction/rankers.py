"""What is left of a model after training: something that scores every answer to a query."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from kgmodels.models.scorer import Scorer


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

    @property
    def device(self) -> torch.device:
        return next(iter(self.tensors().values())).device


@dataclass(frozen=True, eq=False)
class Embeddings(Ranker):
    scorer: Scorer
    entities: Tensor  # [entities, dim], already encoded
    relations: Tensor  # [2 * relations, size], by directed id

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        queries = self.scorer.queries(self.entities[anchors], self.relations, relations)
        return self.scorer.measure.scores(queries, self.entities)

    def relation_scores(self, head: int, tail: int) -> Tensor:
        directed = torch.arange(len(self.relations), device=self.device)
        anchors = self.entities[[head, tail]].repeat_interleave(len(directed) // 2, 0)
        queries = self.scorer.queries(anchors, self.relations, directed)
        # With reciprocal relations the two directions differ, and each is half of the evidence.
        return self.scorer.measure.paired(queries, anchors.flip(0)).view(2, -1).mean(0)

    def entity_vectors(self) -> Tensor:
        return self.entities

    def tensors(self) -> dict[str, Tensor]:
        return {"entities": self.entities, "relations": self.relations}
