"""The few loops where the time goes, written once per measure rather than once per model."""

from torch import Tensor

# Below this many numbers, loading Numba takes longer than it saves.
_WORTH_COMPILING = 2**19


def is_worth_compiling(work: Tensor, passes: float = 1) -> bool:
    return work.is_cpu and work.numel() * passes >= _WORTH_COMPILING
