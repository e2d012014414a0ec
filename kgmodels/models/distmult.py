from torch import Tensor

from kgmodels.models.defaults import bilinear_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class DistMult(Scorer):
    """score(h, r, t) = Σ hᵢ rᵢ tᵢ"""

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads * relations

    def inverse(self, relations: Tensor) -> Tensor:
        return relations


MODEL = ScoringModel(
    name="distmult",
    title="DistMult",
    summary="A relation weighs each component of the entities' product.",
    paper="Yang et al. 2015",
    scorer=DistMult,
    recipes={"default": bilinear_recipe()},
)
