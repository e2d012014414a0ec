"""Gathering and adding rows. Each device gets the operation whose sums have a fixed order."""

import torch
from torch import Tensor
from torch.nn import functional


def take_rows(source: Tensor, ids: Tensor) -> Tensor:
    """`source[ids]` for one-dimensional ids, with a repeatable gradient."""
    if source.is_cpu:
        return source.index_select(0, ids)
    flat = functional.embedding(ids, source.reshape(len(source), -1))
    return flat.view(len(ids), *source.shape[1:])


def add_rows(target: Tensor, ids: Tensor, rows: Tensor) -> Tensor:
    """Add `rows` into `target[ids]` in place, where ids may repeat."""
    if target.is_cpu:
        return target.index_add_(0, ids, rows)
    return target.index_put_((ids,), rows, accumulate=True)


class Scratch:
    """Buffers that outlive a step: a large fresh tensor costs more in page faults than in sums."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._buffers: dict[tuple[str, torch.dtype], Tensor] = {}

    def matrix(self, name: str, rows: int, columns: int, dtype: torch.dtype) -> Tensor:
        size = rows * columns
        buffer = self._buffers.get((name, dtype))
        if buffer is None or len(buffer) < size:
            buffer = torch.empty(size, dtype=dtype, device=self._device)
            self._buffers[name, dtype] = buffer
        return buffer[:size].view(rows, columns)

    def cast(self, name: str, source: Tensor, dtype: torch.dtype) -> Tensor:
        if source.dtype == dtype:
            return source
        return self.matrix(name, len(source), source.shape[1], dtype).copy_(source)
