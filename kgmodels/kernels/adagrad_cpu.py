"""Adagrad on the rows that a step touched, where they lie: one visit to each instead of six."""

import numba
import numpy as np
from torch import Tensor

from kgmodels.kernels.numba_pool import FAST_MATH, Array, as_array, pool


@numba.njit(parallel=True, nogil=True, cache=True)
def _share_out(
    weights: Array,
    squares: Array,
    ids: Array,
    places: Array,
    parts: tuple[Array, ...],
    constants: Array,
    bounds: Array,
) -> None:
    for thread in numba.prange(len(bounds) - 1):
        share = slice(bounds[thread], bounds[thread + 1])
        _update(weights, squares, ids[share], places[share], parts, constants)


@numba.njit(fastmath=FAST_MATH, error_model="numpy", nogil=True, cache=True)
def _update(
    weights: Array,
    squares: Array,
    ids: Array,  # sorted
    places: Array,  # where each id's gradient stands in the parts, taken end to end
    parts: tuple[Array, ...],
    constants: Array,
) -> None:
    rate, epsilon = constants
    total = np.zeros(weights.shape[1], weights.dtype)
    for i in range(len(ids)):
        part, place = 0, places[i]
        while place >= len(parts[part]):
            part, place = part + 1, place - len(parts[part])
        gradient = parts[part][place]
        for k in range(len(total)):
            total[k] += gradient[k]
        if i + 1 == len(ids) or ids[i + 1] != ids[i]:
            weight, square = weights[ids[i]], squares[ids[i]]
            for k in range(len(total)):
                square[k] += total[k] * total[k]
                weight[k] -= rate * total[k] / (np.sqrt(square[k]) + epsilon)
                total[k] = 0


def update_rows(
    weights: Tensor,
    squares: Tensor,
    ids: Tensor,
    parts: tuple[Tensor, ...],
    rate: float,
    epsilon: float,
) -> None:
    """`parts` hold a row of gradient for each id, and ids may repeat."""
    count = len(ids)
    # The place in the low digits makes the order unique, so NumPy's vectorised sort will do.
    ordered, places = np.divmod(np.sort(ids.numpy() * count + np.arange(count)), count)
    gradients, constants = tuple(map(as_array, parts)), np.array([rate, epsilon], np.float32)
    with pool() as threads:
        firsts = np.searchsorted(ordered, ordered[np.arange(threads) * count // threads])
        bounds = np.append(firsts, count)
        _share_out(weights.numpy(), squares.numpy(), ordered, places, gradients, constants, bounds)
