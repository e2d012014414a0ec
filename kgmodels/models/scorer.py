"""A score over vectors: a head and a relation make a query, which is compared with candidates."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from kgmodels.config import EmbeddingConfig
from kgmodels.kernels.measures import DOT, Measure
from kgmodels.kernels.rows import take_rows

Comparison = Callable[[Tensor, Tensor], Tensor]
"""From [B, dim] queries and their [B] relation ids to [B, candidates] scores."""


class Scorer(nn.Module, ABC):
    """The tables of vectors are kept outside. Any layers of its own are trained and saved."""

    dim_multiple = 1
    replayable = False
    """Whether a GPU may record its layers' work once and replay it: its shapes must not depend on
    the data, and it must read no value back."""

    def __init__(self, config: EmbeddingConfig) -> None:
        super().__init__()
        self.config = config

    @property
    def measure(self) -> Measure:
        return DOT

    @property
    def relation_size(self) -> int:
        return self.config.dim

    @abstractmethod
    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        """[B, dim] vectors to compare with candidate tails."""

    def queries(self, heads: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """`query`, given the table of relations and each head's row in it."""
        return self.query(heads, take_rows(table, ids))

    def inverse(self, relations: Tensor) -> Tensor:
        """Relations r' with score(t, r', h) = score(h, r, t). Not needed with `reciprocal`."""
        raise NotImplementedError

    def paired(self, queries: Tensor, candidates: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """[B, K] scores of each query's own [B, K, dim] candidates."""
        return self.measure.paired(queries[:, None], candidates)

    def against(self, candidates: Tensor, table: Tensor) -> Comparison:
        """`paired`, for [N, dim] candidates that all queries share."""
        return lambda queries, _: self.measure.scores(queries, candidates)

    def loss(self, true: Tensor, negatives: Tensor) -> Tensor:
        """[A] losses from [A] true scores and [A, K] others, in place of the `loss` setting's."""
        raise NotImplementedError

    def penalty(self, heads: Tensor, queries: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """[B] sizes for the `regularization` setting to weigh."""

        def size(squares: Tensor) -> Tensor:
            return (_cubes(squares) if self.config.regularizer == "n3" else squares).sum(1)

        if self.config.regularizer == "dura":
            rest = size(self.squares(queries))
        else:
            rest = take_rows(size(self.relation_squares(table)), ids)
        # Facts are asked from both sides, so over an epoch an entity is an answer as often as a
        # head. Counting heads twice spares reading every answer's vector.
        return 2 * size(self.squares(heads)) + rest

    def squares(self, vectors: Tensor) -> Tensor:
        """Squared sizes of the components that a regularizer penalises."""
        return vectors.square()

    def relation_squares(self, relations: Tensor) -> Tensor:
        return self.squares(relations)

    @property
    def predicts_relations(self) -> bool:
        """Whether `relation_query` holds, at the cost of an ordinary query."""
        return self.measure is DOT and self.relation_size == self.config.dim

    def relation_query(self, heads: Tensor, tails: Tensor) -> Tensor:
        """Vectors to compare with relations. A score that is linear in r is r · ∂score/∂r."""
        probe = torch.zeros_like(heads, requires_grad=True)
        return torch.autograd.grad(self.query(heads, probe), probe, tails, create_graph=True)[0]

    def start_entities(self, noise: Tensor) -> Tensor:
        """The first entity table, given the random one that the configuration asks for."""
        return noise

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        """The first relation table, given the random one that the configuration asks for."""
        return noise

    def defines(self, method: str) -> bool:
        """Whether the subclass has its own version of this method."""
        return getattr(type(self), method) is not getattr(Scorer, method)

    @property
    def has_layers(self) -> bool:
        return bool([*self.children()] or self.state_dict())


def _cubes(squares: Tensor) -> Tensor:
    """squares^1.5 in value and gradient, several times faster than `pow`."""
    fixed = squares.detach()
    roots = fixed.sqrt()
    return torch.addcmul(-0.5 * fixed * roots, squares, roots, value=1.5)
