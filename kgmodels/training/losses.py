"""Losses of true answers against sampled rivals."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from kgmodels.kernels.rows import take_rows
from kgmodels.models.scorer import Scorer


def per_answer(of_queries: Tensor, rows: Tensor | None) -> Tensor:
    return of_queries if rows is None else take_rows(of_queries, rows)


def sampled_loss(scorer: Scorer, true: Tensor, rivals: Tensor, rows: Tensor | None) -> Tensor:
    """[answers] losses, from the [answers] true scores and the [queries, K] rivals' scores."""
    config, sample_size = scorer.config, rivals.shape[1]
    if config.loss == "softmax":
        return torch.logaddexp(per_answer(rivals.logsumexp(1), rows), true) - true
    if config.loss == "margin":
        return (per_answer(rivals, rows) - (true - config.margin)[:, None]).relu().mean(1)

    if scorer.measure.is_distance:
        true, rivals = true + config.margin, rivals + config.margin
    if config.loss == "bce":
        return (softplus(-true) + per_answer(softplus(rivals).sum(1), rows)) / (1 + sample_size)
    attention = torch.softmax(rivals.detach() * config.temperature, 1)
    return (softplus(-true) + per_answer((attention * softplus(rivals)).sum(1), rows)) / 2
