"""The CPU loop behind `count_lead`."""

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(nogil=True, cache=True)
def count_lead_compiled(
    scores: NDArray[np.float32], rows: NDArray[np.int64], targets: NDArray[np.float32]
) -> NDArray[np.int64]:
    leads = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        row, target, lead = scores[rows[i]], targets[i], np.int32(0)
        for j in range(len(row)):
            # Narrowing each time keeps the sum in 32-bit lanes, twice as many per instruction.
            lead = np.int32(lead + np.int32(row[j] > target) - np.int32(row[j] < target))
        leads[i] = lead
    return leads
