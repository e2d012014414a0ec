import math

import torch
from torch import Tensor

from kgmodels.catalogue import Recipe, Settings
from kgmodels.graph import GraphStats
from kgmodels.kernels.rows import multiply_rows
from kgmodels.models.defaults import (
    matrix_dim,
    regularization,
    schedule,
    softmax_sampling,
)
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class Rescal(Scorer):
    """score(h, r, t) = c hᵀ Wᵣ t

    The constant c = 1/√d only sets the unit of W, so that one learning rate suits every dim.
    """

    @property
    def relation_size(self) -> int:
        return self.config.dim**2

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.queries(heads, relations, torch.arange(len(heads), device=heads.device))

    def queries(self, heads: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return multiply_rows(heads / math.sqrt(self.config.dim), self._matrices(table), ids)

    def inverse(self, relations: Tensor) -> Tensor:
        return self._matrices(relations).mT.flatten(1)

    def relation_squares(self, relations: Tensor) -> Tensor:
        return self._matrices(relations).square().mean(-1)

    def _matrices(self, relations: Tensor) -> Tensor:
        return relations.reshape(-1, self.config.dim, self.config.dim)


def _default(stats: GraphStats) -> Settings:
    timing = schedule(stats, length=1.3)
    return {
        **timing,
        # The matrices cost as much per step as 20,000 candidates, so sampling saves little.
        **softmax_sampling(stats, few=20_000),
        "dim": matrix_dim(stats, 256),
        # Every step updates every matrix, so steps are few and large.
        "batch_size": max(timing["batch_size"], min(3000, stats.train // 90)),
        "learning_rate": 0.3,
        "regularizer": "dura",
        "regularization": regularization(stats, 0.6),
        "dropout": 0.5,
        "damping": 0.1,
    }


MODEL = ScoringModel(
    name="rescal",
    title="RESCAL",
    summary="A full matrix per relation.",
    paper="Nickel et al. 2011",
    scorer=Rescal,
    recipes={
        "default": Recipe(
            "A softmax loss with DURA and heavy dropout, sized to the graph.", _default
        )
    },
)
