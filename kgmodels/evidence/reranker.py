"""A small network that corrects the base model's log-probabilities within a shortlist."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch.optim.adamw import adamw

from kgmodels.evidence.shortlist import ABSENT
from kgmodels.kernels.rows import take_rows

_WIDTH = 64
_WEIGHT_DECAY = 0.1
_WARM_UP_STEPS = 20


class Pace(NamedTuple):
    epochs: int
    learning_rate: float


FROM_SCRATCH = Pace(8, 0.008)
FINE_TUNING = Pace(3, 0.003)


@dataclass(frozen=True)
class Examples:
    """Queries with their shortlists, and which candidates are held-out answers."""

    anchors: Tensor  # [queries]
    relations: Tensor  # [queries]
    ids: Tensor  # [queries, width]
    base: Tensor  # [queries, width]
    features: Tensor  # [queries, width, features], in half precision
    is_answer: Tensor  # [queries, width]


@dataclass(frozen=True, eq=False)
class Reranker:
    centre: Tensor
    spread: Tensor
    first: Tensor
    of_relation: Tensor
    first_bias: Tensor
    second: Tensor
    second_bias: Tensor
    last: Tensor

    @classmethod
    def untrained(cls, features: Tensor, relations: int, generator: torch.Generator) -> Self:
        """It changes nothing yet: the last layer is zero."""

        def matrix(rows: int) -> Tensor:
            return torch.randn(rows, _WIDTH, generator=generator) / math.sqrt(3 * rows)

        sample = features[:: 1 + len(features) // 2000].flatten(0, 1).float()
        return cls(
            centre=sample.mean(0),
            spread=sample.std(0).clamp(min=0.05),
            first=matrix(features.shape[2]),
            of_relation=torch.zeros(relations, _WIDTH),
            first_bias=torch.zeros(_WIDTH),
            second=matrix(_WIDTH),
            second_bias=torch.zeros(_WIDTH),
            last=torch.zeros(_WIDTH),
        )

    def copy(self) -> Self:
        return type(self)(**{name: weight.clone() for name, weight in vars(self).items()})

    def __call__(self, relations: Tensor, base: Tensor, features: Tensor) -> Tensor:
        """[queries, width] log-probabilities within each shortlist."""
        # Standardising is folded into the weights, which are far smaller than the features.
        first = self.first / self.spread[:, None]
        bias = take_rows(self.of_relation, relations) + (self.first_bias - self.centre @ first)
        hidden = (features.float() @ first + bias[:, None]).relu_()
        hidden = (hidden @ self.second + self.second_bias).relu_()
        return (base + hidden @ self.last).log_softmax(1)

    def fit(
        self, examples: Examples, taught: Tensor, pace: Pace, generator: torch.Generator
    ) -> Generator[float, None, None]:
        """Learn from the answers marked in `taught`. No answer is ever another's rival."""
        weights = [w for name, w in vars(self).items() if name not in ("centre", "spread")]
        means, squares = ([torch.zeros_like(w) for w in weights] for _ in range(2))
        counters = [torch.zeros(()) for _ in weights]
        useful = taught.any(1).nonzero()[:, 0]
        size = min(64, max(8, len(useful) // 48))
        batches = [
            batch
            for _ in range(pace.epochs if len(useful) else 0)
            for batch in useful[torch.randperm(len(useful), generator=generator)].split(size)
        ]
        for step, batch in enumerate(batches):
            for weight in weights:
                weight.requires_grad_()
            scores = self(examples.relations[batch], examples.base[batch], examples.features[batch])
            rivals = scores.masked_fill(examples.is_answer[batch], ABSENT).logsumexp(1, True)
            loss = (softplus(rivals - scores) * taught[batch]).sum() / size
            gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, weights)]
            adamw(
                [weight.requires_grad_(False) for weight in weights],
                gradients,
                means,
                squares,
                [],
                counters,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=pace.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / len(batches)),
                weight_decay=_WEIGHT_DECAY,
                eps=1e-8,
                maximize=False,
            )
            yield step / len(batches)
