import math

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from kgmodels.config import EmbeddingConfig
from kgmodels.config.run import Share
from kgmodels.models.defaults import fitting_dim, layers_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer


class ConvEConfig(EmbeddingConfig):
    """Settings of ConvE."""

    dim: int = Field(200, ge=2, le=4096)
    """Real numbers per entity, the last of which is also its bias as an answer."""
    filters: int = Field(32, ge=1, le=1024)
    """Number of 3 by 3 filters."""
    filter_dropout: Share = 0.2
    """Share of each query's feature maps that is zeroed in training."""
    query_dropout: Share = 0.3
    """Share of each query vector that is zeroed in training."""


class ConvE(Scorer):
    """score(h, r, t) = f(vec(f([h; r] * ω)) W) · t + b_t, where f is a batch norm and a ReLU

    h and r are laid out as images, one above the other. b_t is the last number of t's vector.
    """

    config: ConvEConfig
    replayable = True

    def __init__(self, config: ConvEConfig) -> None:
        super().__init__(config)
        dim = config.dim
        rows = max(count for count in range(1, math.isqrt(dim) + 1) if dim % count == 0)
        self._image = 2 * rows, dim // rows
        self._kernel = min(3, 2 * rows), min(3, dim // rows)
        places = (2 * rows - self._kernel[0] + 1) * (dim // rows - self._kernel[1] + 1)
        self.scaling = nn.BatchNorm1d(1)
        # The convolution, as a layer over patches: on a CPU, Conv2d is slow with one channel.
        self.filters = nn.Sequential(
            nn.Linear(math.prod(self._kernel), config.filters, bias=False),
            nn.BatchNorm1d(config.filters),
            nn.ReLU(inplace=True),
        )
        self.hidden = nn.Sequential(
            nn.Linear(places * config.filters, dim - 1),
            nn.Dropout(config.query_dropout),
            nn.BatchNorm1d(dim - 1),
            nn.ReLU(),
        )

    @property
    def predicts_relations(self) -> bool:
        return False

    def query(self, heads: Tensor, relations: Tensor) -> Tensor:
        images = self.scaling(torch.cat([heads, relations], 1)[:, None]).view(-1, *self._image)
        patches = images.unfold(1, self._kernel[0], 1).unfold(2, self._kernel[1], 1)
        maps = self.filters(patches.flatten(3).flatten(0, 2)).unflatten(0, (len(heads), -1))
        if self.training and self.config.filter_dropout:
            maps = maps * functional.dropout(
                torch.ones_like(maps[:, :1]), self.config.filter_dropout
            )
        return functional.pad(self.hidden(maps.flatten(1)), (0, 1), value=1)


MODEL = ScoringModel(
    name="conve",
    title="ConvE",
    summary="A small convolutional network reads the head and the relation as one image.",
    paper="Dettmers et al. 2018",
    scorer=ConvE,
    config_class=ConvEConfig,
    recipes={"default": layers_recipe(lambda stats: {"dim": fitting_dim(stats, 200)})},
)
