"""Catalogue entries for models that learn vectors: from a table, or through a graph encoder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from torch import Generator, Tensor

from kgmodels.catalogue import ModelEntry, Settings, catalogue
from kgmodels.config import EmbeddingConfig, EncoderConfig, impossible
from kgmodels.encoders.table import Encoder, Table
from kgmodels.graph import GraphStats
from kgmodels.models.scorer import Scorer
from kgmodels.prediction.rankers import Embeddings
from kgmodels.training.base import Setup, Training
from kgmodels.training.loop import EmbeddingTraining
from kgmodels.training.memory import embedding_memory, encoder_memory

Config = TypeVar("Config", bound=EncoderConfig)


def _check_scorer(scorer: Scorer, name: str) -> None:
    if scorer.config.dim % scorer.dim_multiple:
        raise impossible("dim", f"must be a multiple of {scorer.dim_multiple} for {name}")
    if scorer.config.relation_prediction and not scorer.predicts_relations:
        raise impossible("relation_prediction", f"{name} does not support it; set it to 0")


@dataclass(frozen=True, kw_only=True)
class ScoringModel(ModelEntry[EmbeddingConfig]):
    """A score over a table of entity vectors."""

    scorer: type[Scorer]
    config_class: type[EmbeddingConfig] = EmbeddingConfig

    def check(self, config: EmbeddingConfig, stats: GraphStats) -> None:
        _check_scorer(self.scorer(config), self.name)

    def memory(self, config: EmbeddingConfig, stats: GraphStats) -> dict[str, int]:
        return embedding_memory(self.scorer(config), stats)

    def start(self, config: EmbeddingConfig, setup: Setup) -> Training:
        def table(generator: Generator) -> Encoder:
            return Table(setup.graph.stats.entities, config, generator)

        return EmbeddingTraining(setup, self.scorer(config), table)

    def restore(
        self, config: EmbeddingConfig, tensors: Mapping[str, Tensor], details: Settings
    ) -> Embeddings:
        return Embeddings(self.scorer(config), **tensors)


def decoders() -> dict[str, type[Scorer]]:
    entries: Mapping[str, Any] = catalogue()
    return {name: e.scorer for name, e in entries.items() if isinstance(e, ScoringModel)}


@dataclass(frozen=True, kw_only=True)
class EncoderModel(ModelEntry[Config]):
    """Any score over entity vectors that an encoder works out from the training graph."""

    encoder: Callable[[Config, Setup, Generator], Encoder]

    def check(self, config: Config, stats: GraphStats) -> None:
        if config.decoder not in decoders():
            raise impossible("decoder", f"must be one of {', '.join(decoders())}")
        _check_scorer(self._scorer(config), config.decoder)

    def memory(self, config: Config, stats: GraphStats) -> dict[str, int]:
        return embedding_memory(self._scorer(config), stats) | encoder_memory(config, stats)

    def start(self, config: Config, setup: Setup) -> Training:
        return EmbeddingTraining(
            setup, self._scorer(config), lambda generator: self.encoder(config, setup, generator)
        )

    def restore(
        self, config: Config, tensors: Mapping[str, Tensor], details: Settings
    ) -> Embeddings:
        return Embeddings(self._scorer(config), **tensors)

    def _scorer(self, config: Config) -> Scorer:
        return decoders()[config.decoder](config)
