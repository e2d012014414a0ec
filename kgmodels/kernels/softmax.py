"""The softmax of a step's score matrix, scaled so that it is the loss's gradient."""

import torch
from torch import Tensor

from kgmodels.kernels import is_worth_compiling

# Stands in for -inf, with which a row that has nothing left would turn into NaN.
MASKED = -1e9


def weighted_softmax(
    scores: Tensor,  # [B, N]
    weights: Tensor,  # [B]
    out: Tensor,  # [B, N], which may be `scores`
    offsets: Tensor | None = None,  # [N], subtracted from every row
    outside: Tensor | None = None,  # [B], the log of a mass that also counts toward each total
) -> Tensor:
    """Write weight · exp(score - offset) / total into `out`, and return the log of the totals."""
    if outside is None:
        outside = torch.full_like(weights, MASKED)
    if scores.dtype == torch.bfloat16 and is_worth_compiling(scores):
        from kgmodels.kernels import softmax_cpu

        offsets = weights.new_zeros(scores.shape[1]) if offsets is None else offsets
        return softmax_cpu.weighted_softmax(scores, weights, out, offsets, outside)
    logits = scores if offsets is None else torch.sub(scores, offsets, out=out)
    peaks = logits.amax(1).to(weights.dtype)
    # `softmax` has a fused loop that is many times faster than `exp`.
    mass = peaks - torch.softmax(logits, 1, out=out).amax(1).to(weights.dtype).log()
    totals = torch.logaddexp(mass, outside)
    out.mul_((weights * (mass - totals).exp()).to(out.dtype)[:, None])
    return totals
