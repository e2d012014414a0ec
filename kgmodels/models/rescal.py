import math

import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.models.defaults import BILINEAR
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
        return relations.unflatten(-1, (self.config.dim, -1)).mT.flatten(-2)

    def relation_squares(self, relations: Tensor) -> Tensor:
        return relations.square().unflatten(-1, (self.config.dim, -1)).mean(-1)


MODEL = ScoringModel(
    name="rescal",
    title="RESCAL",
    summary="A full matrix per relation.",
    paper="Nickel et al. 2011",
    scorer=Rescal,
    recipes={"default": BILINEAR},
)
