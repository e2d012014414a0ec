"""A small network from a candidate's features and its relation to one number."""

import math
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgmodels.randomness import global_seed

_WIDTH = 64


class Network(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, features: int, relations: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.of_relation = nn.Parameter(torch.zeros(relations, _WIDTH))
        with global_seed(0):
            self.first, self.second = nn.Linear(features, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
            self.last = nn.Linear(_WIDTH, 1, bias=False)

    @classmethod
    @torch.no_grad()
    def untrained(cls, features: Tensor, relations: int, generator: torch.Generator) -> Self:
        """It changes nothing yet: the last layer is zero."""
        self = cls(features.shape[2], relations)
        sample = features[:: 1 + len(features) // 2000].flatten(0, 1).float()
        self.centre, self.spread = sample.mean(0), sample.std(0).clamp(min=0.05)
        for layer in (self.first, self.second):
            noise = torch.randn(layer.in_features, _WIDTH, generator=generator)
            layer.weight.copy_(noise.T / math.sqrt(3 * layer.in_features))
            layer.bias.zero_()
        self.last.weight.zero_()
        return self

    def forward(self, relations: Tensor, features: Tensor) -> Tensor:
        """[queries, width] numbers, from [queries, width, features]."""
        # Standardising is folded into the weights, which are far smaller than the features.
        first = self.first.weight / self.spread
        bias = self.of_relation.index_select(0, relations) + (self.first.bias - first @ self.centre)
        hidden = (functional.linear(features.float(), first) + bias[:, None]).relu_()
        corrections: Tensor = self.last(self.second(hidden).relu_())
        return corrections.squeeze(2)

    def single(self, relations: Tensor, features: Tensor) -> Tensor:
        """For one candidate in each row."""
        return self.forward(relations, features[:, None]).squeeze(1)


def from_format_1(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """That format held each layer as a bare matrix, transposed."""
    state = {name: tensors[name] for name in ("centre", "spread", "of_relation")}
    for layer in ("first", "second"):
        state[f"{layer}.weight"] = tensors[layer].T.contiguous()
        state[f"{layer}.bias"] = tensors[f"{layer}_bias"]
    return state | {"last.weight": tensors["last"][None]}
