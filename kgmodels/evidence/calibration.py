"""From an answer's share of its query's probability to its chance of being a held-out fact.

The two differ because a query may miss several facts, and one that has many answers misses more.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

TOP = 10
_RIDGE = 1.0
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

    def loss_and_slope(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = torch.from_numpy(values).requires_grad_()
        loss = binary_cross_entropy_with_logits(inputs @ weights, truth, reduction="sum")
        loss = loss + _RIDGE / 2 * (weights - _UNCHANGED).square().sum()
        return loss.item(), torch.autograd.grad(loss, weights)[0].numpy()

    from scipy.optimize import minimize  # Slow to load, and serving does without it.

    # A better-ranked answer is never the less confident one.
    bounds = [(0, None), (None, None), (None, None)]
    found = minimize(loss_and_slope, _UNCHANGED.numpy(), jac=True, bounds=bounds, tol=1e-12)
    return torch.from_numpy(found.x)
