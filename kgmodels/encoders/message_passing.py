"""What R-GCN and DR-GAT share: layers of h' = relu(h W₀ + Σ weight · neighbour · Wᵣ)."""

import math
from abc import ABC, abstractmethod

import torch
from torch import Generator, Tensor, nn

from kgmodels.config import EncoderConfig
from kgmodels.encoders.edges import Edges, MessageGraph
from kgmodels.encoders.table import Encoder, random_parameter
from kgmodels.training.base import Setup
from kgmodels.training.randomness import coin_flips, dropout_mask

# Layers start close to the identity: the model begins as its decoder alone, and messages gain a
# voice only where they help.
_MESSAGE_START = 0.1


class Layer(nn.Module):
    def __init__(self, config: EncoderConfig, relations: int, generator: Generator) -> None:
        super().__init__()
        dim, is_block = config.dim, config.decomposition == "block"
        size = dim // config.blocks if is_block else dim
        shape = (relations, config.blocks) if is_block else (config.bases, 1)
        self.scale = 1 / math.sqrt(size)
        self.parts = random_parameter(*shape, size, size, scale=_MESSAGE_START, generator=generator)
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

    def self_loop(self, vectors: Tensor) -> Tensor:
        """h W₀, with W₀ stored as its difference from the identity."""
        return torch.addmm(vectors, vectors, self.own, alpha=1 / len(self.own))


class MessagePassing(Encoder, ABC):
    def __init__(self, config: EncoderConfig, setup: Setup, generator: Generator) -> None:
        super().__init__()
        self._config, self._edges = config, Edges(setup.graph, setup.device)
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

    def forward(self, generator: Generator | None = None, targets: Tensor | None = None) -> Tensor:
        config = self._config
        block_size = config.dim // (config.blocks if config.decomposition == "block" else 1)
        kept = None if generator is None else self._kept_facts(generator, targets)
        graph, vectors = self._edges.select(kept, config.dim, block_size), self.inputs()
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, Layer)
            if depth:
                vectors = vectors.relu()
            own, matrices = layer.self_loop(vectors), layer.relation_matrices()
            if generator is not None and config.self_dropout:
                own = own * dropout_mask((len(own), 1), config.self_dropout, generator)
            weights = self.edge_weights(depth, vectors, matrices, graph)
            vectors = own + graph.propagate(vectors, matrices, weights)
        return vectors

    def _kept_facts(self, generator: Generator, targets: Tensor | None) -> Tensor:
        config, facts = self._config, self._edges.facts
        share = (1 - config.edge_dropout) * min(1, (config.message_facts or facts) / facts)
        kept = coin_flips((facts,), share, generator).bool()
        if config.hide_targets and targets is not None:
            kept[targets] = False
        return kept
