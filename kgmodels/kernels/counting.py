"""Ranking by counting: scores are never sorted."""

import torch
from torch import Tensor

from kgmodels.kernels import is_worth_compiling

_BLOCK_ELEMENTS = 2**27


def count_lead(scores: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
    """For each target, the scores above it in its row minus those below it. NaN is passed over."""
    if is_worth_compiling(scores, passes=len(rows) / len(scores)):
        from kgmodels.kernels.counting_cpu import count_lead_compiled

        return torch.from_numpy(count_lead_compiled(scores.numpy(), rows.numpy(), targets.numpy()))
    size = max(1, _BLOCK_ELEMENTS // scores.shape[1])
    leads = [
        scores[some_rows].sub_(some_targets[:, None]).sign_().nansum(1)
        for some_rows, some_targets in zip(rows.split(size), targets.split(size), strict=True)
    ]
    return torch.cat(leads).long()
