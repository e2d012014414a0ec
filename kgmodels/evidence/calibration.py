"""The confidence of evidence models in format 1: the chance of being a held-out fact."""

import torch
from torch import Tensor


def confidence(weights: Tensor, log_shares: Tensor, known_answers: Tensor) -> Tensor:
    logs = log_shares.double().clamp(-30, -1e-4)
    odds = logs - (-logs.expm1()).log()
    inputs = [odds, known_answers.log1p().expand_as(odds), torch.ones_like(odds)]
    return (torch.stack(inputs, -1) @ weights).sigmoid()
