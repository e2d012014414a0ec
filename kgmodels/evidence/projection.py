"""Short unit vectors that keep most of the entities' cosines, by principal components."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from kgmodels.evidence.base_scores import WIDE
from kgmodels.evidence.bounds import component_count


class Projection(nn.Module):
    centre: Tensor
    axes: Tensor

    def __init__(self, centre: Tensor, axes: Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", centre.cpu())
        self.register_buffer("axes", axes.cpu().contiguous())

    @classmethod
    def fit(cls, vectors: Tensor) -> Self:
        centre = vectors.mean(0)
        units = (normalize(block - centre) for block in vectors.split(WIDE))
        axes = torch.linalg.eigh(sum(some.T @ some for some in units)).eigenvectors
        return cls(centre, axes[:, -component_count(len(vectors)) :])

    def forward(self, vectors: Tensor) -> Tensor:
        """On the CPU, wherever the vectors are."""
        centre, axes = self.centre.to(vectors.device), self.axes.to(vectors.device)
        return torch.cat([normalize((some - centre) @ axes).cpu() for some in vectors.split(WIDE)])
