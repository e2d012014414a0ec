"""Losses of true answers against sampled rivals."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import softplus

from kgmodels.kernels.rows import logsumexp_by_id, take_rows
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
    scorer: Scorer, true: Tensor, rivals: Tensor, log_chances: Tensor | float, rows: Tensor | None
) -> Tensor:
    """[answers] losses, from the [answers] true scores and the [queries, K] rivals' scores.

    `log_chances` says how likely each rival was to be in the sample.
    """
    config, sample_size = scorer.config, rivals.shape[1]
    if config.loss == "softmax":
        # An estimate of the softmax over all entities: a rival stands for 1 / chance others, and
        # the query's own answers are counted exactly.
        mass = _LogSumExp.apply(rivals - log_chances)  # type: ignore[no-untyped-call]
        total = torch.logaddexp(mass, true) if rows is None else logsumexp_by_id(rows, true, mass)
        return per_answer(total, rows) - true
    if config.loss == "margin":
        return (per_answer(rivals, rows) - (true - config.margin)[:, None]).relu().mean(1)

    if scorer.measure.is_distance:
        true, rivals = true + config.margin, rivals + config.margin
    if config.loss == "bce":
        return (softplus(-true) + per_answer(softplus(rivals).sum(1), rows)) / (1 + sample_size)
    attention = torch.softmax(rivals.detach() * config.temperature, 1)
    return (softplus(-true) + per_answer((attention * softplus(rivals)).sum(1), rows)) / 2
