"""A small network that corrects the base model's log-probabilities within a shortlist."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kgmodels.evidence.network import Network
from kgmodels.queries import FOLDS, fold_of


class Reranker(Network):
    def rerank(self, relations: Tensor, base: Tensor, features: Tensor) -> Tensor:
        """[queries, width] log-probabilities within each shortlist."""
        return (base + self.forward(relations, features)).log_softmax(1)


@torch.no_grad()
def rerank_by_fold(
    rerankers: Sequence[Reranker],
    anchors: Tensor,
    relations: Tensor,
    base: Tensor,
    features: Tensor,
) -> Tensor:
    """Each query through the network that was not taught its answers."""
    scores, folds = torch.empty_like(base), fold_of(anchors, relations)
    for fold in range(FOLDS):
        for rows in (folds == fold).nonzero()[:, 0].split(256):
            scores[rows] = rerankers[fold].rerank(relations[rows], base[rows], features[rows])
    return scores
