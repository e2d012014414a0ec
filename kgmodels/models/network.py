"""What is trained of a model that learns vectors: an encoder, a table of relations and a score."""

import torch
from torch import Generator, Tensor, nn

from kgmodels.config import EmbeddingConfig
from kgmodels.encoders.table import Encoder, Table, random_vectors
from kgmodels.models.scorer import Scorer

# An encoder's batch may be the whole graph. Its loss is taken this many queries at a time.
QUERIES_AT_ONCE = 4096


class Network(nn.Module):
    def __init__(
        self,
        config: EmbeddingConfig,
        scorer: Scorer,
        encoder: Encoder,
        relations: int,
        generator: Generator,
    ) -> None:
        super().__init__()
        self.config, self.scorer, self.encoder = config, scorer, encoder
        if isinstance(encoder, Table):
            encoder.vectors.data = scorer.start_entities(encoder.vectors.data)
        rows = relations * (2 if config.reciprocal else 1)
        noise = random_vectors(rows, scorer.relation_size, config, generator)
        if config.init == "transe":
            noise = nn.functional.normalize(noise)
        self.relations = nn.Parameter(scorer.start_relations(noise, generator))

    def forward(
        self, generator: Generator | None = None, targets: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The entity vectors and directed relations that the score reads."""
        relations: Tensor = self.relations
        if not self.config.reciprocal:
            relations = torch.cat([relations, self.scorer.inverse(relations)])
        vectors: tuple[Tensor, Tensor] = self.encoder(relations, generator, targets)
        return vectors
