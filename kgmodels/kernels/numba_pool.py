"""Running Numba's parallel loops on tensors, with as many threads as PyTorch has."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
import torch
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[Any]

# Sums may be reordered so that they vectorise, but NaN must still come through.
FAST_MATH = {"reassoc", "contract", "arcp", "afn", "nsz"}
# Numba's portable thread pool aborts the process if two threads enter it.
_lock = threading.Lock()


@contextmanager
def pool() -> Iterator[int]:
    wanted = torch.get_num_threads()
    with _lock:
        if sys.platform != "linux":
            # Numba would load a second OpenMP runtime beside PyTorch's, and the two crash.
            numba.config.THREADING_LAYER = "workqueue"  # type: ignore[attr-defined]
        threads = min(wanted, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
        numba.set_num_threads(threads)
        yield threads
    # Numba and PyTorch can share one OpenMP runtime, whose thread count Numba overwrites.
    if torch.get_num_threads() != wanted:
        torch.set_num_threads(wanted)


def as_array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()
