import math

import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgmodels.catalogue import Settings
from kgmodels.graph import GraphStats
from kgmodels.kernels.rows import take_rows
from kgmodels.models.defaults import distance_recipe, fitting_dim, projecting
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.projecting import ProjectingScorer, products


class PairRE(ProjectingScorer):
    """score(h, r, t) = -c ‖h ∘ r_H - t ∘ r_T‖, with h and t scaled to unit length

    A relation is stored as [r_H, r_T]. The constant c = √d only sets their unit.
    """

    @property
    def relation_size(self) -> int:
        return 2 * self.config.dim

    def prepare(self, entities: Tensor) -> Tensor:
        return normalize(entities) * math.sqrt(self.config.dim)

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.prepare(heads) * relations.chunk(2, -1)[0]

    def inverse(self, relations: Tensor) -> Tensor:
        return relations.roll(self.config.dim, -1)

    def project(self, entities: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return entities * take_rows(table.chunk(2, -1)[1], ids)

    def projected_squares(self, entities: Tensor, relations: Tensor) -> Tensor:
        return products(relations.chunk(2, -1)[1].square(), entities.square())

    def start_entities(self, noise: Tensor) -> Tensor:
        """With a part m that all entities share, m ∘ (r_H - r_T) can translate as in TransE."""
        return noise + 1

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        return noise + 1


def _sizes(stats: GraphStats) -> Settings:
    return projecting(stats) | {"dim": fitting_dim(stats, 512), "learning_rate": 0.2}


MODEL = ScoringModel(
    name="pairre",
    title="PairRE",
    summary="A relation scales the head and the tail, each by its own vector, until they meet.",
    paper="Chao et al. 2021",
    scorer=PairRE,
    recipes={"default": distance_recipe(_sizes)},
)
