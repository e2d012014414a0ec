import torch
from torch import Tensor
from torch.nn.functional import normalize

from kgmodels.kernels.rows import take_rows
from kgmodels.models.defaults import distance_recipe, projecting
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.projecting import ProjectingScorer, products


class TransH(ProjectingScorer):
    """score(h, r, t) = -‖h⊥ + r - t⊥‖, where x⊥ = x - (w · x) w

    A relation is stored as [r, w], and w is scaled to unit length where it is read.
    """

    @property
    def relation_size(self) -> int:
        return 2 * self.config.dim

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        moves, normals = relations.chunk(2, -1)
        return _onto_plane(heads, normalize(normals)) + moves

    def inverse(self, relations: Tensor) -> Tensor:
        moves, normals = relations.chunk(2, -1)
        return torch.cat([-moves, normals], -1)

    def project(self, entities: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        return _onto_plane(entities, take_rows(normalize(table.chunk(2, -1)[1]), ids))

    def projected_squares(self, entities: Tensor, relations: Tensor) -> Tensor:
        heights = products(normalize(relations.chunk(2, -1)[1]), entities)
        return entities.square().sum(1) - heights.float().square()

    def relation_squares(self, relations: Tensor) -> Tensor:
        return relations.chunk(2, -1)[0].square()


def _onto_plane(vectors: Tensor, normals: Tensor) -> Tensor:
    return vectors - (vectors * normals).sum(-1, keepdim=True) * normals


MODEL = ScoringModel(
    name="transh",
    title="TransH",
    summary="TransE within a plane of the relation's own, so that many entities can share a tail.",
    paper="Wang et al. 2014",
    scorer=TransH,
    recipes={"default": distance_recipe(projecting)},
)
