"""The few loops where the time goes, written once per measure rather than once per model."""

from torch import Tensor

# Below this many numbers, loading Numba takes longer than it saves.
_WORTH_COMPILING = 2**19


def is_worth_compiling(work: Tensor) -> bool:
    return work.is_cpu and work.numel() >= _WORTH_COMPILING
