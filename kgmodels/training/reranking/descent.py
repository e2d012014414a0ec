"""Gradient descent on one re-ranker."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from kgmodels.evidence.reranker import Reranker
from kgmodels.evidence.shortlist import ABSENT
from kgmodels.training.optimizer import descend
from kgmodels.training.reranking.examples import Examples


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float


FROM_SCRATCH = Schedule(8, 0.008)
FINE_TUNING = Schedule(3, 0.003)


def teach(
    reranker: Reranker,
    examples: Examples,
    taught: Tensor,
    schedule: Schedule,
    generator: torch.Generator,
) -> Iterator[float]:
    """Learn from the answers marked in `taught`. No answer is ever another's negative."""
    useful = taught.any(1).nonzero()[:, 0]
    size = min(64, max(8, len(useful) // 48))
    batches = [
        batch
        for _ in range(schedule.epochs if len(useful) else 0)
        for batch in useful[torch.randperm(len(useful), generator=generator)].split(size)
    ]

    def loss(batch: Tensor) -> Tensor:
        given = examples.relations[batch], examples.base[batch], examples.features[batch]
        scores = reranker.rerank(*given)
        negatives = scores.masked_fill(examples.is_answer[batch], ABSENT).logsumexp(1, True)
        return (softplus(negatives - scores) * taught[batch] * examples.weights[batch]).sum() / size

    return descend(reranker, loss, batches, schedule.learning_rate)
