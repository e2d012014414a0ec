"""What graph encoders share: layers of h' = relu(h W₀ + Σ weight · message)."""

import math
from abc import ABC, abstractmethod
from functools import partial

import torch
from torch import Generator, Tensor, nn

from kgmodels.config import EncoderConfig, MatrixEncoderConfig
from kgmodels.encoders.edges import Edges, MessageGraph
from kgmodels.encoders.table import Encoder, random_parameter
from kgmodels.graph import Graph
from kgmodels.kernels.rows import take_rows
from kgmodels.randomness import coin_flips, dropout_mask

# Layers start close to the identity: the model begins as its decoder alone, and messages gain a
# voice only where they help.
MESSAGE_START = 0.1


def near_identity(vectors: Tensor, difference: Tensor) -> Tensor:
    """vectors · W, with W stored as its difference from the identity."""
    return torch.addmm(vectors, vectors, difference, alpha=1 / len(difference))


class GraphEncoder(Encoder):
    def __init__(self, config: EncoderConfig, graph: Graph, generator: Generator) -> None:
        super().__init__()
        self._config, self._edges = config, Edges(graph, generator.device)

    def messages(
        self, generator: Generator | None, targets: Tensor | None, block_size: int
    ) -> MessageGraph:
        """The edges that carry messages: all of them, or a training step's sample."""
        config, facts, kept = self._config, self._edges.facts, None
        if generator is not None:
            share = (1 - config.edge_dropout) * min(1, (config.message_facts or facts) / facts)
            kept = coin_flips((facts,), share, generator).bool()
            if config.hide_targets and targets is not None:
                kept[targets] = False
        return self._edges.select(kept, config.dim, block_size)

    def drop_own(self, own: Tensor, generator: Generator | None) -> Tensor:
        if generator is None or not self._config.self_dropout:
            return own
        return own * dropout_mask((len(own), 1), self._config.self_dropout, generator)


class Layer(nn.Module):
    def __init__(self, config: MatrixEncoderConfig, relations: int, generator: Generator) -> None:
        super().__init__()
        dim, size, is_block = config.dim, config.block_size, config.decomposition == "block"
        shape = (relations, config.blocks) if is_block else (config.bases, 1)
        self.scale = 1 / math.sqrt(size)
        self.parts = random_parameter(*shape, size, size, scale=MESSAGE_START, generator=generator)
        self.mix = None
        if not is_block:
            scale = 1 / math.sqrt(config.bases)
            self.mix = random_parameter(relations, config.bases, scale=scale, generator=generator)
        self.own = nn.Parameter(torch.zeros(dim, dim, device=generator.device))

    def relation_matrices(self) -> Tensor:
        """[relations, blocks, size, size]. Weights are stored in units that suit any size."""
        if self.mix is None:
            return self.parts * self.scale
        return torch.einsum("rb,bkio->rkio", self.mix * self.scale, self.parts)


class MessagePassing(GraphEncoder, ABC):
    """A message is the neighbour's vector times its relation's matrix."""

    def __init__(self, config: MatrixEncoderConfig, graph: Graph, generator: Generator) -> None:
        super().__init__(config, graph, generator)
        self._block_size = config.block_size
        self.layers = nn.ModuleList(
            Layer(config, self._edges.relations, generator) for _ in range(config.layers)
        )

    @abstractmethod
    def inputs(self) -> Tensor:
        """[entities, dim] vectors that enter the first layer."""

    @abstractmethod
    def edge_weights(
        self, depth: int, vectors: Tensor, matrices: Tensor, graph: MessageGraph
    ) -> Tensor:
        """Each edge's weight in its target's sum, in the layer at this depth."""

    def forward(
        self, relations: Tensor, generator: Generator | None = None, targets: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        graph, vectors = self.messages(generator, targets, self._block_size), self.inputs()
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            vectors = vectors.relu() if depth else vectors
            own, matrices = near_identity(vectors, layer.own), layer.relation_matrices()
            own = self.drop_own(own, generator)
            weights = self.edge_weights(depth, vectors, matrices, graph)
            vectors = own + graph.propagate(vectors, weights, partial(_by_blocks, matrices))
        return vectors, relations


def _by_blocks(matrices: Tensor, sums: Tensor, relations: Tensor) -> Tensor:
    blocks = sums.unflatten(2, matrices.shape[1:3])
    return torch.einsum("chbi,cbio->chbo", blocks, take_rows(matrices, relations))
