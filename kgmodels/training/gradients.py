"""The entity vectors' gradient in one step, kept as small as the step's reads were."""

from dataclasses import dataclass

import torch
from torch import Tensor

from kgmodels.kernels.rows import Scratch, add_rows


@dataclass(frozen=True, slots=True)
class RowGradient:
    ids: Tensor  # may repeat
    rows: Tensor


class EntityReader:
    """Hands out rows of `vectors` as autograd leaves, and collects what flows back into them.

    Plain indexing would allocate a zero gradient the size of the whole table for every read.
    """

    def __init__(self, vectors: Tensor, scratch: Scratch) -> None:
        self.vectors = vectors.detach()
        self._scratch = scratch
        self._reads: list[tuple[Tensor, Tensor]] = []
        self._dense: Tensor | None = None

    def take(self, *id_groups: Tensor) -> tuple[Tensor, ...]:
        ids = torch.cat(id_groups)
        rows = self.vectors.index_select(0, ids).requires_grad_()
        self._reads.append((ids, rows))
        return rows.split_with_sizes([len(group) for group in id_groups])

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
            ids, rows = self._reads.pop()
            assert rows.grad is not None
            add_rows(self._dense, ids, rows.grad)
        return self._dense

    def gradient(self) -> Tensor | RowGradient:
        if self._dense is not None:
            return self.dense_gradient()
        ((ids, rows),) = self._reads
        assert rows.grad is not None
        return RowGradient(ids, rows.grad)

    def _buffer(self) -> Tensor:
        rows, columns = self.vectors.shape
        return self._scratch.matrix("entity gradient", rows, columns, self.vectors.dtype)
