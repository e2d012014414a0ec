"""The entity vectors' gradient in one step, kept as small as the step's reads were."""

from dataclasses import dataclass

import torch
from torch import Tensor

from kgmodels.kernels.rows import Scratch, add_rows


@dataclass(frozen=True, slots=True)
class RowGradient:
    ids: Tensor  # may repeat
    parts: tuple[Tensor, ...]  # end to end, a row per id. Joining them would cost a copy.


class EntityReader:
    """Hands out rows of `vectors` as autograd leaves, and collects what flows back into them.

    Plain indexing would allocate a zero gradient the size of the whole table for every read.
    """

    def __init__(self, vectors: Tensor, scratch: Scratch) -> None:
        self.vectors = vectors.detach()
        self._scratch = scratch
        self._reads: list[tuple[Tensor, tuple[Tensor, ...]]] = []
        self._dense: Tensor | None = None

    def take(self, *id_groups: Tensor) -> tuple[Tensor, ...]:
        ids = torch.cat(id_groups)
        rows = self.vectors.index_select(0, ids).split_with_sizes(list(map(len, id_groups)))
        self._reads.append((ids, tuple(part.requires_grad_() for part in rows)))
        return self._reads[-1][1]

    def add_dense(self, gradient: Tensor) -> None:
        if self._dense is None:
            self._dense = self._buffer().copy_(gradient)
        else:
            self._dense += gradient

    def dense_gradient(self) -> Tensor:
        """Everything so far, in a buffer that the next step reuses. Lets go of the rows read."""
        if self._dense is None:
            self._dense = self._buffer().zero_()
        while self._reads:
            read = self._pop_read()
            sizes = list(map(len, read.parts))
            for ids, rows in zip(read.ids.split_with_sizes(sizes), read.parts, strict=True):
                add_rows(self._dense, ids, rows)
        return self._dense

    def gradient(self) -> Tensor | RowGradient:
        if self._dense is None and len(self._reads) == 1:
            return self._pop_read()
        return self.dense_gradient()

    def _pop_read(self) -> RowGradient:
        ids, leaves = self._reads.pop()
        parts = (torch.zeros_like(leaf) if leaf.grad is None else leaf.grad for leaf in leaves)
        return RowGradient(ids, tuple(parts))

    def _buffer(self) -> Tensor:
        rows, columns = self.vectors.shape
        return self._scratch.matrix("entity gradient", rows, columns, self.vectors.dtype)
