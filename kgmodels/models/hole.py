import math

import torch
from torch import Tensor

from kgmodels.models.defaults import bilinear_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class HolE(Scorer):
    """score(h, r, t) = c Σₖ rₖ Σᵢ hᵢ t₍ᵢ₊ₖ₎ mod d, which is t · (h convolved with r)

    The constant c = √(2/d) only sets the unit of r. It gives the score the same scale as the other
    bilinear models, so that one learning rate and regularization suit every dim.
    """

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        dim = self.config.dim
        convolved: Tensor = torch.fft.irfft(torch.fft.rfft(heads) * torch.fft.rfft(relations), dim)
        return convolved * math.sqrt(2 / dim)

    def inverse(self, relations: Tensor) -> Tensor:
        return relations.flip(-1).roll(1, -1)

    def squares(self, vectors: Tensor) -> Tensor:
        # The score is a sum over frequencies, so those are the components to keep small.
        spectrum: Tensor = torch.fft.rfft(vectors, norm="ortho")
        return 2 * (spectrum * spectrum.conj()).real


MODEL = ScoringModel(
    name="hole",
    title="HolE",
    summary="Compares a relation with the circular correlation of head and tail.",
    paper="Nickel et al. 2016",
    scorer=HolE,
    # From a tiny start a few frequencies outgrow the rest, and most of the vector goes unused.
    recipes={"default": bilinear_recipe(init_scale=0.1, learning_rate=0.15)},
)
