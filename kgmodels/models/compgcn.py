"""CompGCN: a message is W_direction φ(neighbour, relation), and relations are updated too."""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from kgmodels.catalogue import Recipe, Settings
from kgmodels.config import EncoderConfig, impossible
from kgmodels.encoders.edges import MessageGraph
from kgmodels.encoders.message_passing import MESSAGE_START, GraphEncoder, near_identity
from kgmodels.encoders.table import random_parameter, random_vectors
from kgmodels.environment import mixed_precision
from kgmodels.graph import Graph, GraphStats
from kgmodels.kernels.rows import take_rows
from kgmodels.models.complex_numbers import multiply
from kgmodels.models.defaults import bilinear, encoded, schedule
from kgmodels.models.embedding import EncoderModel


class CompGCNConfig(EncoderConfig):
    """Settings of CompGCN."""

    composition: Literal["subtraction", "product", "correlation"] = "product"
    """How a neighbour and a relation make a message; `correlation` is circular correlation."""


class CompGCN(GraphEncoder):
    def __init__(
        self, config: CompGCNConfig, graph: Graph, generator: Generator, cache: object = None
    ) -> None:
        super().__init__(config, graph, generator)
        layers, dim, self._composition = config.layers, config.dim, config.composition
        self.vectors = nn.Parameter(random_vectors(len(graph.entities), dim, config, generator))
        shape = layers, 2, dim, dim
        self.directions = random_parameter(*shape, scale=MESSAGE_START, generator=generator)
        self.own = nn.Parameter(torch.zeros(shape, device=generator.device))

    def forward(
        self, relations: Tensor, generator: Generator | None = None, targets: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        graph = self.messages(generator, targets, block_size=1)
        vectors: Tensor = self.vectors
        for depth, (of_entities, of_relations) in enumerate(self.own):
            vectors = vectors.relu() if depth else vectors
            sums = self._compose(graph, vectors, relations).unflatten(0, (2, -1))
            with mixed_precision(self._config, vectors.device, generator is not None):
                heard = (sums @ (self.directions[depth] / math.sqrt(vectors.shape[1]))).sum(0)
                change = vectors @ (of_entities / len(of_entities))
            vectors = self.drop_own(vectors + change, generator) + heard
            relations = near_identity(relations, of_relations)
        return vectors, relations

    def _compose(self, graph: MessageGraph, vectors: Tensor, relations: Tensor) -> Tensor:
        """φ is affine in the neighbour, so it is applied once to each relation's sum of them."""
        weights, dim = graph.neighbours().to(vectors.dtype).reciprocal(), vectors.shape[1]

        def compose(sums: Tensor, ids: Tensor) -> Tensor:
            each = take_rows(relations, ids)[:, None]
            if self._composition == "subtraction":
                return sums - sums[..., -1:] * each
            if self._composition == "product":
                return sums * each
            return multiply(each.expand_as(sums), sums, -1)

        if self._composition == "subtraction":  # A column of ones adds up the weights.
            vectors, relations = (functional.pad(vectors, (0, 1), value=1), _pad(relations))
        elif self._composition == "correlation":  # It is a product of spectra.
            vectors, relations = _spectrum(vectors), _spectrum(relations)
        sums = graph.propagate(vectors, weights, compose, by_direction=True)
        if self._composition == "correlation":
            sums = torch.fft.irfft(torch.complex(*sums.chunk(2, 1)), dim)
        return sums[:, :dim]


def _pad(vectors: Tensor) -> Tensor:
    return functional.pad(vectors, (0, 1))


def _spectrum(vectors: Tensor) -> Tensor:
    spectrum = torch.fft.rfft(vectors)
    return torch.cat([spectrum.real, spectrum.imag], 1)


@dataclass(frozen=True, kw_only=True)
class CompGCNModel(EncoderModel[CompGCNConfig]):
    def check(self, config: CompGCNConfig, stats: GraphStats) -> None:
        super().check(config, stats)
        if self.outline(config).relation_size != config.dim:
            raise impossible("decoder", "must give a relation as many numbers as an entity")


def _default(stats: GraphStats) -> Settings:
    return bilinear(stats, 256) | {
        "epochs": schedule(stats, length=0.8)["epochs"],
        "batch_size": max(16, min(stats.train // 55, 40_000)),
        "negatives": 1024,
        "edge_dropout": 0.9,
        "message_facts": encoded(stats)["message_facts"],
        "init_scale": 0.01,
        "clip_norm": 0,
    }


MODEL = CompGCNModel(
    name="compgcn",
    title="CompGCN",
    summary="Entity vectors gathered from their neighbours, each combined with its relation's.",
    paper="Vashishth et al. 2020",
    config_class=CompGCNConfig,
    encoder=CompGCN,
    recipes={"default": Recipe("As for DistMult, with one layer of messages.", _default)},
)
