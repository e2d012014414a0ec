import math

import torch
from pydantic import Field
from torch import Tensor, nn

from kgmodels.catalogue import Recipe, Settings
from kgmodels.config import EmbeddingConfig
from kgmodels.config.run import Share
from kgmodels.graph import GraphStats
from kgmodels.kernels.rows import multiply_rows
from kgmodels.models.defaults import matrices, matrix_dim, softmax_sampling
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class TuckERConfig(EmbeddingConfig):
    """Settings of TuckER."""

    relation_dim: int = Field(200, ge=1, le=4096)
    """Numbers per relation, and so the number of matrices in the core tensor."""
    query_dropout: Share = 0.0
    """Share of each query vector that is zeroed in training."""


class TuckER(Scorer):
    """score(h, r, t) = c Σ Wₖᵢⱼ rₖ hᵢ tⱼ, with one core tensor W for all relations

    The constant c = 1/√(d · relation_dim) only sets the unit of W.
    """

    config: TuckERConfig
    replayable = True

    def __init__(self, config: TuckERConfig) -> None:
        super().__init__(config)
        core = torch.empty(config.relation_dim, config.dim, config.dim)
        self.core = nn.Parameter(core.uniform_(-1, 1))
        self.dropout = nn.Dropout(config.query_dropout)
        self._known: tuple[Tensor, Tensor] | None = None

    @property
    def relation_size(self) -> int:
        return self.config.relation_dim

    @property
    def predicts_relations(self) -> bool:
        return False

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.queries(heads, relations, torch.arange(len(heads), device=heads.device))

    def queries(self, heads: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        if self.training and table.is_cpu:  # A batch holds about half of the relations.
            used, ids = ids.unique(return_inverse=True)
            table = table[used]
        unit = 1 / math.sqrt(self.config.dim * self.relation_size)
        queries: Tensor = self.dropout(multiply_rows(heads * unit, self._matrices(table), ids))
        return queries

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        return noise.normal_(generator=generator)

    def _matrices(self, table: Tensor) -> Tensor:
        """Σₖ rₖ Wₖ for every relation. Once training is over, they no longer change."""
        if self._known and self._known[0] is table:
            return self._known[1]
        matrices = (table @ self.core.flatten(1)).float().view(-1, *self.core.shape[1:])
        self._known = None if self.training else (table, matrices)
        return matrices


def _default(stats: GraphStats) -> Settings:
    dim = matrix_dim(stats, 200)
    sizes = {"dim": dim, "relation_dim": min(dim, 4 * stats.relations), "init_scale": 0.01}
    return matrices(stats) | softmax_sampling(stats) | sizes


MODEL = ScoringModel(
    name="tucker",
    title="TuckER",
    summary="Each relation mixes a few matrices that all relations share.",
    paper="Balažević et al. 2019",
    scorer=TuckER,
    config_class=TuckERConfig,
    recipes={"default": Recipe("As for RESCAL, with sampled negatives.", _default)},
)
