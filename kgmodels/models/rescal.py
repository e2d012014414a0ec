import math

import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.catalogue import Recipe, Settings
from kgmodels.graph import GraphStats
from kgmodels.models.defaults import fitting_dim, regularization, schedule, softmax_rivals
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

    def queries(self, heads: Tensor, relation_table: Tensor, relation_ids: Tensor) -> Tensor:
        # hᵀW is a weighted sum of W's rows, which reads the table in place: no [B, d, d] copy.
        dim = self.config.dim
        rows = relation_ids[:, None] * dim + torch.arange(dim, device=heads.device)
        weights = heads / math.sqrt(dim)
        table = relation_table.reshape(-1, dim)
        return functional.embedding_bag(rows, table, mode="sum", per_sample_weights=weights)

    def inverse(self, relations: Tensor) -> Tensor:
        return self._matrices(relations).mT.flatten(1)

    def relation_squares(self, relations: Tensor) -> Tensor:
        return self._matrices(relations).square().mean(-1)

    def _matrices(self, relations: Tensor) -> Tensor:
        return relations.reshape(-1, self.config.dim, self.config.dim)


def _default(stats: GraphStats) -> Settings:
    timing = schedule(stats, length=1.3)
    affordable = math.isqrt(2**24 // stats.relations)
    return {
        **timing,
        # The matrices cost as much per step as 20,000 candidates, so sampling saves little.
        **softmax_rivals(stats, few=20_000),
        "dim": min(fitting_dim(stats, 256), max(16, affordable // 16 * 16)),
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
