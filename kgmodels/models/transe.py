from torch import Tensor

from kgmodels.catalogue import Recipe, Settings
from kgmodels.config import TransEConfig
from kgmodels.graph import GraphStats
from kgmodels.kernels.measures import L1, L2, Measure
from kgmodels.models.defaults import distance_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class TransE(Scorer):
    """score(h, r, t) = -‖h + r - t‖, in the L1 or L2 norm"""

    config: TransEConfig

    @property
    def measure(self) -> Measure:
        return L1 if self.config.norm == 1 else L2

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return heads + relations

    def inverse(self, relations: Tensor) -> Tensor:
        return -relations


def _paper(stats: GraphStats) -> Settings:
    return {
        "dim": 50,
        "norm": 2,
        "epochs": 50,
        "batch_size": min(4096, max(32, stats.train // 100)),
        "sampling": "uniform",
        "negatives": 1,
        "loss": "margin",
        "margin": 1.0,
        "reduction": "sum",
        "reciprocal": False,
        "optimizer": "sgd",
        "learning_rate": 0.01,
        "init": "transe",
        "normalize_entities": True,
        "validate_every": 5,
        "select_by": "mr",
        "patience": 0,
    }


MODEL = ScoringModel(
    name="transe",
    title="TransE",
    summary="A relation moves the head toward the tail.",
    paper="Bordes et al. 2013",
    scorer=TransE,
    config_class=TransEConfig,
    recipes={
        "default": distance_recipe(),
        "paper": Recipe("As published: one corruption per fact, a margin loss and SGD.", _paper),
    },
)
