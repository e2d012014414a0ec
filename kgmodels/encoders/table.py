"""The encoder interface, and its simplest case."""

import math

import torch
from torch import Generator, Tensor, nn

from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph


class Encoder(nn.Module):
    def forward(
        self, relations: Tensor, generator: Generator | None = None, targets: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """[entities, dim] vectors, and the directed relations' as the score should read them.

        A training step passes its random stream, and the rows of train that it is to predict.
        """
        raise NotImplementedError


class Table(Encoder):
    """A free vector per entity."""

    def __init__(
        self, config: EmbeddingConfig, graph: Graph, generator: Generator, cache: object = None
    ) -> None:
        super().__init__()
        entities = len(graph.entities)
        self.vectors = nn.Parameter(random_vectors(entities, config.dim, config, generator))

    def forward(
        self, relations: Tensor, generator: Generator | None = None, targets: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        return self.vectors, relations


def random_vectors(count: int, size: int, config: EmbeddingConfig, generator: Generator) -> Tensor:
    vectors = torch.empty(count, size, device=generator.device)
    if config.init == "transe":
        bound = 6 / math.sqrt(config.dim)
        return vectors.uniform_(-bound, bound, generator=generator)
    return vectors.normal_(0, config.init_scale, generator=generator)


def random_parameter(*shape: int, scale: float, generator: Generator) -> nn.Parameter:
    return nn.Parameter(scale * torch.randn(shape, generator=generator, device=generator.device))
