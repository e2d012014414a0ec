"""Losses of true answers against sampled rivals."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import softplus

from kgmodels.kernels.rows import take_rows
from kgmodels.models.scorer import Scorer


class _LogSumExp(torch.autograd.Function):
    """Over each row, by way of `softmax`, whose fused loop is many times faster than `exp`."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor) -> Tensor:
        odds = scores.softmax(1)
        ctx.save_for_backward(odds)
        return scores.amax(1) - odds.amax(1).log()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        odds: Tensor = ctx.saved_tensors[0]
        return odds * upstream[:, None]


def per_answer(of_queries: Tensor, rows: Tensor | None) -> Tensor:
    return of_queries if rows is None else take_rows(of_queries, rows)


def sampled_loss(
    scorer: Scorer, entities: int, true: Tensor, rivals: Tensor, rows: Tensor | None
) -> Tensor:
    """[answers] losses, from the [answers] true scores and the [queries, K] rivals' scores."""
    config, sample_size = scorer.config, rivals.shape[1]
    if config.loss == "softmax":
        # Each rival stands for entities / K others, so this estimates the softmax over all.
        mass = _LogSumExp.apply(rivals) + math.log(entities / sample_size)
        return softplus(per_answer(mass, rows) - true)
    if config.loss == "margin":
        return (per_answer(rivals, rows) - (true - config.margin)[:, None]).relu().mean(1)

    if scorer.measure.is_distance:
        true, rivals = true + config.margin, rivals + config.margin
    if config.loss == "bce":
        return (softplus(-true) + per_answer(softplus(rivals).sum(1), rows)) / (1 + sample_size)
    attention = torch.softmax(rivals.detach() * config.temperature, 1)
    return (softplus(-true) + per_answer((attention * softplus(rivals)).sum(1), rows)) / 2
