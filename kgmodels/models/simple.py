from torch import Tensor

from kgmodels.catalogue import Recipe, Settings
from kgmodels.graph import GraphStats
from kgmodels.models.defaults import bilinear, regularization
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


def _swap_halves(vectors: Tensor) -> Tensor:
    return vectors.roll(vectors.shape[-1] // 2, -1)


class SimplE(Scorer):
    """score(h, r, t) = ½ (⟨H_h, v, T_t⟩ + ⟨H_t, v', T_h⟩)

    An entity is stored as [H, T], its vectors as a head and as a tail, and a relation as [v, v'].
    """

    dim_multiple = 2

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return _swap_halves(heads * relations) / 2

    def inverse(self, relations: Tensor) -> Tensor:
        return _swap_halves(relations)


def _default(stats: GraphStats) -> Settings:
    # The score is halved, so half the penalty strikes the same balance.
    return bilinear(stats) | {"regularization": regularization(stats, 0.5), "learning_rate": 0.3}


MODEL = ScoringModel(
    name="simple",
    title="SimplE",
    summary="Two vectors per entity, one as a head and one as a tail, tied by inverse relations.",
    paper="Kazemi and Poole 2018",
    scorer=SimplE,
    recipes={"default": Recipe("As for ComplEx, with half the regularization.", _default)},
)
