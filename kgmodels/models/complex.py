from torch import Tensor

from kgmodels.models.complex_numbers import conjugate, multiply, squared_moduli
from kgmodels.models.defaults import bilinear_recipe, widest_dim
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class ComplEx(Scorer):
    """score(h, r, t) = Re Σ hᵢ rᵢ conj(tᵢ)"""

    dim_multiple = 2

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return multiply(heads, relations)

    def inverse(self, relations: Tensor) -> Tensor:
        return conjugate(relations)

    def squares(self, vectors: Tensor) -> Tensor:
        return squared_moduli(vectors)


MODEL = ScoringModel(
    name="complex",
    title="ComplEx",
    summary="DistMult over complex numbers, which can tell a relation from its inverse.",
    paper="Trouillon et al. 2016",
    scorer=ComplEx,
    # The base of the most accurate pipeline, so it spends more time than its kin.
    recipes={"default": bilinear_recipe(widest_dim)},
)
