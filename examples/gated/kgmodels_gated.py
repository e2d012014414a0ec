import torch
from pydantic import Field
from torch import Tensor, nn

from kgmodels import Scorer
from kgmodels.config import EmbeddingConfig
from kgmodels.models.defaults import layers_recipe
from kgmodels.models.embedding import ScoringModel


class GatedConfig(EmbeddingConfig):
    hidden: int = Field(64, ge=1, le=4096)
    """Width of the gate's hidden layer."""


class Gated(Scorer):
    """score(h, r, t) = (gate(h, r) ∘ h + r) · t"""

    config: GatedConfig

    def __init__(self, config: GatedConfig) -> None:
        super().__init__(config)
        self.gate = nn.Sequential(
            nn.Linear(2 * config.dim, config.hidden),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(config.hidden, config.dim),
        )

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        return self.gate(torch.cat([heads, relations], 1)) * heads + relations


MODEL = ScoringModel(
    name="gated",
    title="Gated",
    summary="A small network decides which parts of the head matter to the relation.",
    paper="An example",
    scorer=Gated,
    config_class=GatedConfig,
    recipes={"default": layers_recipe()},
)
