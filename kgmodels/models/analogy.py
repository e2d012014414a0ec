import torch
from torch import Tensor

from kgmodels.models.complex_numbers import conjugate, multiply, squared_moduli
from kgmodels.models.defaults import bilinear_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class Analogy(Scorer):
    """score(h, r, t) = DistMult on the first half of each vector + ComplEx on the rest"""

    def _parts(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        paired = self.config.dim // 4 * 2
        real_part, complex_part = vectors.split_with_sizes([self.config.dim - paired, paired], -1)
        return real_part, complex_part

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        (real_heads, complex_heads), (scales, turns) = self._parts(heads), self._parts(relations)
        return torch.cat([real_heads * scales, multiply(complex_heads, turns)], -1)

    def inverse(self, relations: Tensor) -> Tensor:
        scales, turns = self._parts(relations)
        return torch.cat([scales, conjugate(turns)], -1)

    def squares(self, vectors: Tensor) -> Tensor:
        real_part, complex_part = self._parts(vectors)
        return torch.cat([real_part.square(), squared_moduli(complex_part)], -1)


MODEL = ScoringModel(
    name="analogy",
    title="ANALOGY",
    summary="Commuting relation matrices: DistMult on half of the vector and ComplEx on the rest.",
    paper="Liu et al. 2017",
    scorer=Analogy,
    recipes={"default": bilinear_recipe()},
)
