"""Ranking by counting: scores are never sorted."""

import torch
from torch import Tensor

# Below this many comparisons, loading Numba takes longer than it saves.
_WORTH_COMPILING = 2**20
_BLOCK_ELEMENTS = 2**27


def count_lead(scores: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
    """For each target, the scores above it in its row minus those below it. NaN is passed over."""
    if scores.is_cpu and len(rows) * scores.shape[1] >= _WORTH_COMPILING:
        from kgmodels.kernels.counting_cpu import count_lead_compiled

        return torch.from_numpy(count_lead_compiled(scores.numpy(), rows.numpy(), targets.numpy()))
    size = max(1, _BLOCK_ELEMENTS // scores.shape[1])
    leads = [
        scores[some_rows].sub_(some_targets[:, None]).sign_().nansum(1)
        for some_rows, some_targets in zip(rows.split(size), targets.split(size), strict=True)
    ]
    return torch.cat(leads).long()
