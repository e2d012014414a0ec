"""Gathering and adding rows. Each device gets the operation whose sums have a fixed order."""

import torch
from torch import Tensor
from torch.nn import functional


def take_rows(source: Tensor, ids: Tensor) -> Tensor:
    """`source[ids]` for one-dimensional ids, with a repeatable gradient."""
    if source.is_cpu:
        return source.index_select(0, ids)
    flat = functional.embedding(ids, source.unsqueeze(-1).flatten(1))
    return flat.view(len(ids), *source.shape[1:])


def multiply_rows(vectors: Tensor, matrices: Tensor, ids: Tensor) -> Tensor:
    """`vectors[i] @ matrices[ids[i]]`, without a copy of a matrix for each vector."""
    dim = vectors.shape[1]
    if vectors.is_cpu and matrices.requires_grad and dim % 4 == 0:
        # Its gradients are three times as quick, but it needs rows at round addresses.
        ordered, order = ids.sort()
        ends = torch.searchsorted(ordered, torch.arange(len(matrices)), right=True).int()
        products = functional.grouped_mm(vectors.index_select(0, order), matrices, offs=ends)
        return torch.empty_like(vectors).index_copy_(0, order, products)
    if not matrices.is_contiguous():
        return (vectors[:, None] @ take_rows(matrices, ids)).squeeze(1)
    rows = ids[:, None] * dim + torch.arange(dim, device=ids.device)
    table = matrices.flatten(0, 1)
    return functional.embedding_bag(rows, table, mode="sum", per_sample_weights=vectors)


def add_rows(target: Tensor, ids: Tensor, rows: Tensor) -> Tensor:
    """Add `rows` into `target[ids]` in place, where ids may repeat."""
    if target.is_cpu:
        return target.index_add_(0, ids, rows)
    return target.index_put_((ids,), rows, accumulate=True)


def sum_by_id(ids: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each id with the sum of its rows. On a GPU an id may stand again, with the same sum."""
    if ids.is_cpu:
        distinct, places = ids.unique(return_inverse=True)
        return distinct, add_rows(rows.new_zeros(len(distinct), rows.shape[1]), places, rows)
    # Keeping the repeats keeps the shape fixed, so the host never has to wait for a count.
    places = torch.searchsorted(ids.sort().values, ids)
    return ids, add_rows(torch.zeros_like(rows), places, rows).index_select(0, places)


def logsumexp_by_id(ids: Tensor, values: Tensor, start: Tensor) -> Tensor:
    """log(exp(start) + Σ exp(values with that id)), for each place of `start`."""
    peaks = start.detach().scatter_reduce(0, ids, values.detach(), "amax")
    sums = add_rows((start - peaks).exp().clone(), ids, (values - take_rows(peaks, ids)).exp())
    return peaks + sums.log()


class Scratch:
    """Buffers that outlive a step: a large fresh tensor costs more in page faults than in sums."""

    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._buffers: dict[tuple[str, torch.dtype], Tensor] = {}

    def matrix(self, name: str, rows: int, columns: int, dtype: torch.dtype) -> Tensor:
        if self._device.type != "cpu":  # The GPU's allocator already reuses memory.
            return torch.empty(rows, columns, dtype=dtype, device=self._device)
        size = rows * columns
        buffer = self._buffers.get((name, dtype))
        if buffer is None or len(buffer) < size:
            buffer = torch.empty(size, dtype=dtype, device=self._device)
            self._buffers[name, dtype] = buffer
        return buffer[:size].view(rows, columns)
