import math

import torch
from torch import Tensor

from kgmodels.catalogue import Recipe
from kgmodels.kernels.rows import multiply_rows
from kgmodels.models.defaults import (
    matrices,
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


MODEL = ScoringModel(
    name="rescal",
    title="RESCAL",
    summary="A full matrix per relation.",
    paper="Nickel et al. 2011",
    scorer=Rescal,
    recipes={
        "default": Recipe(
            "A softmax loss with DURA and heavy dropout, sized to the graph.", matrices
        )
    },
)
