"""A scoring model is a query vector, compared with candidates by one of four measures."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from kgmodels.config import EmbeddingConfig
from kgmodels.kernels.measures import DOT, Measure
from kgmodels.kernels.rows import take_rows


@dataclass(frozen=True)
class Scorer(ABC):
    config: EmbeddingConfig

    dim_multiple = 1

    @property
    def measure(self) -> Measure:
        return DOT

    @property
    def relation_size(self) -> int:
        return self.config.dim

    @abstractmethod
    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        """[B, dim] vectors to compare with candidate tails."""

    @abstractmethod
    def inverse(self, relations: Tensor) -> Tensor:
        """Relations r' with score(t, r', h) = score(h, r, t), so that `query` finds heads too."""

    def queries(self, heads: Tensor, relation_table: Tensor, relation_ids: Tensor) -> Tensor:
        return self.query(heads, take_rows(relation_table, relation_ids))

    @property
    def predicts_relations(self) -> bool:
        """Whether `relation_query` holds, at the cost of an ordinary query."""
        return self.measure is DOT and self.relation_size == self.config.dim

    def relation_query(self, heads: Tensor, tails: Tensor) -> Tensor:
        """Vectors to compare with relations. A score that is linear in r is r · ∂score/∂r."""
        probe = torch.zeros_like(heads, requires_grad=True)
        return torch.autograd.grad(self.query(heads, probe), probe, tails, create_graph=True)[0]

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        """The first relation table, given the random one that the configuration asks for."""
        return noise

    def squares(self, vectors: Tensor) -> Tensor:
        """Squared sizes of the components that a regularizer penalises."""
        return vectors.square()

    def relation_squares(self, relations: Tensor) -> Tensor:
        return self.squares(relations)
