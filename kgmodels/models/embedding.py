"""Catalogue entries for models that learn vectors: from a table, or through a graph encoder."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from pydantic import create_model
from torch import Generator

from kgmodels.catalogue import ModelEntry, Settings, Tensors, catalogue
from kgmodels.checkpoint import load_weights, unnest
from kgmodels.config import EmbeddingConfig, EncoderConfig, impossible
from kgmodels.encoders.table import Encoder, Table
from kgmodels.encoders.text import Cache
from kgmodels.graph import Graph, GraphStats
from kgmodels.models.memory import embedding_memory, encoder_memory
from kgmodels.models.network import Network
from kgmodels.models.scorer import Scorer
from kgmodels.models.tables import Tables
from kgmodels.randomness import global_seed

Config = TypeVar("Config", bound=EmbeddingConfig)
Encoding = TypeVar("Encoding", bound=EncoderConfig)


@dataclass(frozen=True, kw_only=True)
class VectorModel(ModelEntry[Config]):
    encoder: Callable[[Config, Graph, Generator, Cache | None], Encoder]

    def new_scorer(self, config: Config) -> Scorer:
        raise NotImplementedError

    def check(self, config: Config, stats: GraphStats) -> None:
        scorer, name = self.outline(config), getattr(config, "decoder", self.name)
        if config.dim % scorer.dim_multiple:
            raise impossible("dim", f"must be a multiple of {scorer.dim_multiple} for {name}")
        if config.relation_prediction and not scorer.predicts_relations:
            raise impossible("relation_prediction", f"{name} does not support it; set it to 0")
        if not config.reciprocal and not scorer.defines("inverse"):
            raise impossible("reciprocal", f"must be true, as {name} cannot invert a relation")
        if config.loss != "softmax" and scorer.defines("loss"):
            raise impossible("loss", f"has no effect, as {name} has a loss of its own")

    def memory(self, config: Config, stats: GraphStats) -> dict[str, int]:
        return embedding_memory(config, self.outline(config), stats)

    def build(
        self, config: Config, graph: Graph, generator: Generator, cache: Cache | None
    ) -> Network:
        scorer = self._scorer(config).to(generator.device)
        encoder = self.encoder(config, graph, generator, cache)
        return Network(config, scorer, encoder, len(graph.relations), generator)

    def restore(self, config: Config, graph: Graph, tensors: Tensors, details: Settings) -> Tables:
        scorer = self._scorer(config).to(tensors["entities"].device)
        load_weights(scorer, unnest("scorer", tensors))
        tables = Tables(config, graph, scorer, tensors["entities"], tensors["relations"])
        tables.imported_from = details.get("imported_from")
        return tables

    def _scorer(self, config: Config) -> Scorer:
        with global_seed(config.seed):
            return self.new_scorer(config)

    def outline(self, config: Config) -> Scorer:
        """Its layers have shapes and no memory, so settings can be checked before they are used."""
        with torch.device("meta"):
            return self._scorer(config)


@dataclass(frozen=True, kw_only=True)
class ScoringModel(VectorModel[EmbeddingConfig]):
    """A score over a table of entity vectors."""

    scorer: type[Scorer]
    config_class: type[EmbeddingConfig] = EmbeddingConfig
    encoder: Callable[[EmbeddingConfig, Graph, Generator, Cache | None], Encoder] = Table

    def new_scorer(self, config: EmbeddingConfig) -> Scorer:
        return self.scorer(config)


def decoders() -> dict[str, ScoringModel]:
    return {name: entry for name, entry in catalogue().items() if isinstance(entry, ScoringModel)}


@dataclass(frozen=True, kw_only=True)
class EncoderModel(VectorModel[Encoding]):
    """Any score over vectors that an encoder works out from the training graph."""

    def config_class_for(self, settings: Mapping[str, object]) -> type[Encoding]:
        decoder = decoders().get(str(settings.get("decoder")))
        return _joined(self.config_class, decoder.config_class) if decoder else self.config_class

    def new_scorer(self, config: Encoding) -> Scorer:
        if not (decoder := decoders().get(config.decoder)):
            raise impossible("decoder", f"must be one of {', '.join(decoders())}")
        settings = config.model_dump(include=set(decoder.config_class.model_fields))
        return decoder.new_scorer(decoder.config_class(**settings))

    def memory(self, config: Encoding, stats: GraphStats) -> dict[str, int]:
        return super().memory(config, stats) | encoder_memory(config, stats)


@functools.cache
def _joined(of_encoder: Any, of_decoder: type[EmbeddingConfig]) -> Any:
    """An encoder's settings, with those that only its decoder has."""
    own: dict[str, Any] = {
        name: (field.annotation, field)
        for name, field in of_decoder.model_fields.items()
        if name not in of_encoder.model_fields
    }
    return create_model(of_encoder.__name__, __base__=of_encoder, **own) if own else of_encoder
