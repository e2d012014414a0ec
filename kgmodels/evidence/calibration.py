"""From an answer's share of its query's probability to its chance of being a held-out fact.

The two differ because a query may miss several facts, and one that has many answers misses more.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

TOP = 10
_RIDGE = 1.0
_NEWTON_STEPS = 25
_UNCHANGED = torch.tensor([1.0, 0.0, 0.0], dtype=torch.float64)


def _inputs(log_shares: Tensor, known_answers: Tensor) -> Tensor:
    logs = log_shares.double().clamp(-30, -1e-4)
    odds = logs - (-logs.expm1()).log()
    return torch.stack([odds, known_answers.log1p().expand_as(odds), torch.ones_like(odds)], -1)


def confidence(weights: Tensor, log_shares: Tensor, known_answers: Tensor) -> Tensor:
    return (_inputs(log_shares, known_answers) @ weights).sigmoid()


def calibrate(log_shares: Tensor, known_answers: Tensor, is_answer: Tensor) -> Tensor:
    """Logistic regression on each query's top ten, drawn toward leaving the share as it is."""
    top = log_shares.topk(min(TOP, log_shares.shape[1]))
    inputs = _inputs(top.values, known_answers[:, None]).flatten(0, 1)
    truth = is_answer.gather(1, top.indices).flatten().double()

    def loss(weights: Tensor) -> Tensor:
        misfit = binary_cross_entropy_with_logits(inputs @ weights, truth, reduction="sum")
        return misfit + _RIDGE / 2 * (weights - _UNCHANGED).square().sum()

    weights = _UNCHANGED.clone()
    for _ in range(_NEWTON_STEPS):
        chances = (inputs @ weights).sigmoid()
        slope = inputs.T @ (chances - truth) + _RIDGE * (weights - _UNCHANGED)
        curvature = inputs.T * (chances * (1 - chances)) @ inputs + _RIDGE * torch.eye(3)
        step = torch.linalg.solve(curvature, slope)
        # A whole Newton step can overshoot where the sigmoid is flat.
        weights = min((weights - step / 4**shrunk for shrunk in range(5)), key=loss)
    # A better-ranked answer is never the less confident one.
    weights[0].clamp_(min=0)
    return weights
