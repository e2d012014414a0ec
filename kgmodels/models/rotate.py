import torch
from torch import Tensor

from kgmodels.catalogue import Recipe, Settings
from kgmodels.config import RotatEConfig
from kgmodels.graph import GraphStats
from kgmodels.kernels.measures import L2, MODULUS, Measure
from kgmodels.models.complex_numbers import multiply, squared_moduli
from kgmodels.models.defaults import fitting_dim, schedule
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class RotatE(Scorer):
    """score(h, r, t) = -Σ |hᵢ rᵢ - tᵢ| over complex numbers. r is stored as angles: |rᵢ| = 1."""

    config: RotatEConfig
    dim_multiple = 2

    @property
    def measure(self) -> Measure:
        return MODULUS if self.config.distance == "moduli" else L2

    @property
    def relation_size(self) -> int:
        return self.config.dim // 2

    @property
    def angle_unit(self) -> float:
        # Components shrink as 1 / dim and angles do not; this lets one learning rate move both.
        return self.config.dim / 8

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        angles = relations * self.angle_unit
        return multiply(heads, torch.cat([angles.cos(), angles.sin()], -1))

    def inverse(self, relations: Tensor) -> Tensor:
        return -relations

    def start_relations(self, noise: Tensor, generator: torch.Generator) -> Tensor:
        return noise.uniform_(-torch.pi, torch.pi, generator=generator) / self.angle_unit

    def squares(self, vectors: Tensor) -> Tensor:
        return squared_moduli(vectors)

    def relation_squares(self, relations: Tensor) -> Tensor:
        return torch.zeros_like(relations)


def _default(stats: GraphStats) -> Settings:
    dim = fitting_dim(stats, 512)
    return {
        **schedule(stats, length=2.5),
        **RotatEConfig.suited_to(dim),
        "dim": dim,
        "sampling": "shared",
        "negatives": 1024,
        "popularity": 0.75,
        "reciprocal": False,
        "init_scale": 0.005,
        "validate_every": 4,
    }


MODEL = ScoringModel(
    name="rotate",
    title="RotatE",
    summary="A relation turns the head, in the complex plane, toward the tail.",
    paper="Sun et al. 2019",
    scorer=RotatE,
    config_class=RotatEConfig,
    recipes={
        "default": Recipe("A softmax over shared negatives, with N3, sized to the graph.", _default)
    },
)
