"""Losses of true answers against sampled negatives."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from kgmodels.kernels.rows import logsumexp_by_id, take_rows
from kgmodels.models.scorer import Scorer


def per_answer(of_queries: Tensor, rows: Tensor | None) -> Tensor:
    return of_queries if rows is None else take_rows(of_queries, rows)


def sampled_loss(scorer: Scorer, true: Tensor, negatives: Tensor, rows: Tensor | None) -> Tensor:
    """[answers] losses, from the [answers] true scores and the [queries, K] negatives' scores."""
    config, sample_size = scorer.config, negatives.shape[1]
    if scorer.defines("loss"):
        return scorer.loss(true, per_answer(negatives, rows))
    if config.loss == "softmax":
        return torch.logaddexp(per_answer(negatives.logsumexp(1), rows), true) - true
    if config.loss == "margin":
        return (per_answer(negatives, rows) - (true - config.margin)[:, None]).relu().mean(1)

    if scorer.measure.is_distance:
        true, negatives = true + config.margin, negatives + config.margin
    if config.loss == "bce":
        return (softplus(-true) + per_answer(softplus(negatives).sum(1), rows)) / (1 + sample_size)
    attention = torch.softmax(negatives.detach() * config.temperature, 1)
    return (softplus(-true) + per_answer((attention * softplus(negatives)).sum(1), rows)) / 2


def shared_softmax_loss(true: Tensor, negatives: Tensor, rows: Tensor) -> Tensor:
    """What `Softmax` derives by hand: each answer's share of its query's answers and negatives."""
    return take_rows(logsumexp_by_id(rows, true, negatives.logsumexp(1)), rows) - true
