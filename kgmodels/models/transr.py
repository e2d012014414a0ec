import torch
from torch import Tensor

from kgmodels.catalogue import Settings
from kgmodels.graph import GraphStats
from kgmodels.kernels.rows import multiply_rows, take_rows
from kgmodels.models.defaults import distance_recipe, matrix_batch, matrix_dim, projecting, schedule
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.projecting import ProjectingScorer, products

# Outer products of entities are made in blocks of this many numbers.
_BLOCK_NUMBERS = 2**24


class TransR(ProjectingScorer):
    """score(h, r, t) = -‖c hM + r - c tM‖

    A relation is stored as r and then the rows of M. The constant c = 1/d sets the unit of M,
    which must change far more slowly than the vectors do.
    """

    @property
    def relation_size(self) -> int:
        return self.config.dim * (1 + self.config.dim)

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.queries(heads, relations, torch.arange(len(heads), device=heads.device))

    def queries(self, heads: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return self.project(heads, table, ids) + take_rows(self._parts(table)[0], ids)

    def inverse(self, relations: Tensor) -> Tensor:
        moves, matrices = self._parts(relations)
        return torch.cat([-moves, matrices.flatten(1)], -1)

    def project(self, entities: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return multiply_rows(entities / self.config.dim, self._parts(table)[1], ids)

    def project_back(self, queries: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return multiply_rows(queries / self.config.dim, self._parts(table)[1].mT, ids)

    def projected_squares(self, entities: Tensor, relations: Tensor) -> Tensor:
        # ‖tM‖² is MMᵀ · tᵀt, which needs no projection of every entity for every relation.
        matrices, dim = self._parts(relations)[1], self.config.dim
        grams = (matrices @ matrices.mT).flatten(1)
        blocks = entities.to(grams.dtype).split(max(1, _BLOCK_NUMBERS // dim**2))
        outers = ((block[:, :, None] @ block[:, None]).flatten(1) for block in blocks)
        return torch.cat([products(grams, outer) for outer in outers], 1).float() / dim**2

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        """It starts as TransE."""
        self._parts(noise)[1].diagonal(dim1=1, dim2=2).add_(self.config.dim)
        return noise

    def relation_squares(self, relations: Tensor) -> Tensor:
        return self._parts(relations)[0].square()

    def _parts(self, relations: Tensor) -> tuple[Tensor, Tensor]:
        dim = self.config.dim
        return relations[:, :dim], relations[:, dim:].unflatten(1, (dim, dim))


def _sizes(stats: GraphStats) -> Settings:
    sizes = {"dim": matrix_dim(stats, 128), "batch_size": matrix_batch(stats), "negatives": 512}
    return projecting(stats) | schedule(stats, length=0.7) | sizes


MODEL = ScoringModel(
    name="transr",
    title="TransR",
    summary="TransE in a space of the relation's own, reached by a full matrix.",
    paper="Lin et al. 2015",
    scorer=TransR,
    recipes={"default": distance_recipe(_sizes)},
)
