"""Compiled loops release the interpreter's lock, so plain threads share them out."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch

from kgmodels.queries import Ids

T = TypeVar("T")

_FEWEST_ITEMS_PER_THREAD = 8
# Each thread may keep tallies the size of the rule table.
_MOST_THREADS = 8


def spread(work: Callable[[int, Ids], T], items: Ids) -> list[T]:
    """`work(thread, some items)` for consecutive shares of the items, with results in order."""
    threads = min(torch.get_num_threads(), _MOST_THREADS, len(items) // _FEWEST_ITEMS_PER_THREAD)
    if threads <= 1:
        return [work(0, items)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, range(threads), np.array_split(items, threads)))
