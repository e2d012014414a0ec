"""Summed moduli of all pairs on the CPU, in Numba: ten times the speed of `torch.cdist`."""

import numba
import numpy as np
from torch import Tensor

from kgmodels.kernels.measures import TINY
from kgmodels.kernels.numba_pool import FAST_MATH, Array, as_array, pool

# Candidates that stay in the first-level cache while every query passes over them.
_TILE = 16


@numba.njit(parallel=True, fastmath=FAST_MATH, error_model="numpy", nogil=True, cache=True)
def _scores(queries: Array, candidates: Array, is_complex: bool, out: Array) -> None:
    dim, half = queries.shape[1], queries.shape[1] // 2
    zero, tiny = out.dtype.type(0), out.dtype.type(TINY)
    for tile in numba.prange((len(candidates) + _TILE - 1) // _TILE):
        for i in range(len(queries)):
            for j in range(tile * _TILE, min((tile + 1) * _TILE, len(candidates))):
                total = zero
                if is_complex:
                    for k in range(half):
                        real = queries[i, k] - candidates[j, k]
                        imaginary = queries[i, half + k] - candidates[j, half + k]
                        total += np.sqrt(real * real + imaginary * imaginary + tiny)
                else:
                    for k in range(dim):
                        total += abs(queries[i, k] - candidates[j, k])
                out[i, j] = -total


@numba.njit(parallel=True, fastmath=FAST_MATH, error_model="numpy", nogil=True, cache=True)
def _gradients(
    queries: Array, candidates: Array, upstream: Array, is_complex: bool, parts: Array, out: Array
) -> None:
    """Each thread takes every nth tile of candidates, and its own part of the queries' gradient."""
    dim, half = queries.shape[1], queries.shape[1] // 2
    zero, tiny = out.dtype.type(0), out.dtype.type(TINY)
    for part in numba.prange(len(parts)):
        for start in range(part * _TILE, len(candidates), len(parts) * _TILE):
            for i in range(len(queries)):
                for j in range(start, min(start + _TILE, len(candidates))):
                    weight = upstream[i, j]
                    if weight == zero:
                        continue
                    if is_complex:
                        for k in range(half):
                            real = queries[i, k] - candidates[j, k]
                            imaginary = queries[i, half + k] - candidates[j, half + k]
                            pull = weight / np.sqrt(real * real + imaginary * imaginary + tiny)
                            parts[part, i, k] -= pull * real
                            parts[part, i, half + k] -= pull * imaginary
                            out[j, k] += pull * real
                            out[j, half + k] += pull * imaginary
                    else:
                        for k in range(dim):
                            gap = queries[i, k] - candidates[j, k]
                            pull = weight if gap > zero else -weight if gap < zero else zero
                            parts[part, i, k] -= pull
                            out[j, k] += pull


def scores(queries: Tensor, candidates: Tensor, is_complex: bool, out: Tensor) -> None:
    with pool():
        _scores(as_array(queries), as_array(candidates), is_complex, out.numpy())


def gradients(
    queries: Tensor, candidates: Tensor, upstream: Tensor, is_complex: bool, out: Tensor
) -> Tensor:
    with pool() as threads:
        parts = queries.new_zeros(threads, *queries.shape)
        inputs = as_array(queries), as_array(candidates), as_array(upstream)
        _gradients(*inputs, is_complex, parts.numpy(), out.zero_().numpy())
    return parts.sum(0)
