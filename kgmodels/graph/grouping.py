"""Finding equal values by sorting their hashes.

A hash table of a million names outgrows the processor's caches, and each look-up then takes four
times as long. Sorting plain integers reads memory in order, at any size.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]


class Runs(NamedTuple):
    """Equal values stand in one run, by row. Rarely, different values share a run too."""

    rows: Rows
    begins: NDArray[np.bool_]


def runs_of(hashes: NDArray[np.uint64]) -> Runs:
    """Each hash gives its low bits to its row, because `sort` is far quicker than `argsort`."""
    mask = np.uint64(2 ** len(hashes).bit_length() - 1)
    packed = hashes & ~mask
    packed |= np.arange(len(hashes), dtype=np.uint32)
    packed.sort()
    begins = np.ones(len(hashes), bool)
    np.greater(packed[1:] ^ packed[:-1], mask, out=begins[1:])
    packed &= mask
    return Runs(packed.view(np.int64), begins)
