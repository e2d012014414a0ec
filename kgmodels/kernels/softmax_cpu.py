"""`weighted_softmax` for bfloat16 on the CPU: one pass, and an exponential just exact enough."""

import numba
import numpy as np
import torch
from torch import Tensor

from kgmodels.kernels.numba_pool import Array, as_array, pool

_LOG2_E = np.float32(np.log2(np.e))
# Keeps results clear of subnormal numbers, which are slow.
_LEAST_POWER = np.float32(-64)
# 2^x on [0, 1] to within 0.0001 of its value. bfloat16 itself rounds by 0.004.
_C0, _C1, _C2, _C3 = np.array([0.99992522, 0.69583354, 0.22606716, 0.07802452], np.float32)


@numba.njit(fastmath=True, inline="always")
def _exp(value: np.float32) -> np.float32:
    power = max(value * _LOG2_E, _LEAST_POWER)
    whole = np.floor(power)
    rest = power - whole
    scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    result: np.float32 = scale * (_C0 + rest * (_C1 + rest * (_C2 + rest * _C3)))
    return result


@numba.njit(fastmath=True, error_model="numpy", nogil=True, cache=True)
def _row(
    scores: Array, weight: float, out: Array, offsets: Array, outside: float, values: Array
) -> float:
    """A bfloat16 is the upper half of a float32, so `scores` and `out` are 16-bit integers."""
    peak = np.int32(-(2**31))
    for j in range(len(values)):
        values[j] = np.uint32(np.uint32(scores[j]) << 16).view(np.float32) - offsets[j]
        peak = max(peak, _ordered(np.float32(values[j]).view(np.int32)))
    top, mass = np.int32(_ordered(peak)).view(np.float32), np.float32(0)
    for j in range(len(values)):
        values[j] = _exp(values[j] - top)
        mass += values[j]
    total: float = np.logaddexp(top + np.log(mass), outside)
    factor = np.float32(weight * _exp(np.float32(top - total)))
    for j in range(len(values)):
        out[j] = np.uint32(np.float32(values[j] * factor).view(np.uint32) + 0x8000) >> 16
    return total


@numba.njit(inline="always")
def _ordered(bits: np.int32) -> np.int32:
    """Between a float's bits and an integer that sorts like it, whose maximum vectorises."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@numba.njit(parallel=True, nogil=True, cache=True)
def _rows(
    scores: Array, weights: Array, out: Array, offsets: Array, outside: Array, threads: int
) -> Array:
    totals = np.empty_like(weights)
    for part in numba.prange(threads):
        values = np.empty(len(offsets), np.float32)
        for i in range(part * len(scores) // threads, (part + 1) * len(scores) // threads):
            totals[i] = _row(scores[i], weights[i], out[i], offsets, outside[i], values)
    return totals


def weighted_softmax(
    scores: Tensor, weights: Tensor, out: Tensor, offsets: Tensor, outside: Tensor
) -> Tensor:
    given, written = (matrix.view(torch.uint16).numpy() for matrix in (scores, out))
    with pool() as threads:
        totals = _rows(
            given, as_array(weights), written, as_array(offsets), as_array(outside), threads
        )
    return torch.from_numpy(totals)
