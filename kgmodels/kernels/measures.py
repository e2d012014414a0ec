"""The four ways to compare query vectors [B, d] with candidate vectors [N, d]. Higher is closer.

None of them builds a [B, N, d] tensor, so each states its own gradients.
"""

import functools
import importlib.util
import os
import shutil
from abc import ABC, abstractmethod
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

# Keeps the slope of a square root finite where a query meets a candidate exactly.
TINY = 1e-18


class Measure(ABC):
    is_distance = True
    is_product = False
    """Whether the work is a matrix product, which bfloat16 speeds up."""

    @abstractmethod
    def paired(self, queries: Tensor, candidates: Tensor) -> Tensor:
        """Scores of vectors that stand opposite each other, with broadcasting and autograd."""

    @abstractmethod
    def scores(self, queries: Tensor, candidates: Tensor, out: Tensor | None = None) -> Tensor:
        """[B, N] scores of every pair, without autograd."""

    @abstractmethod
    def gradients(
        self, queries: Tensor, candidates: Tensor, scores: Tensor, upstream: Tensor, out: Tensor
    ) -> Tensor:
        """The queries' gradient. The candidates' goes into `out`; `upstream` may be overwritten."""

    def all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        """`scores` with autograd."""
        result: Tensor = _AllPairs.apply(queries, candidates, self)  # type: ignore[no-untyped-call]
        return result


class _AllPairs(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, queries: Tensor, candidates: Tensor, measure: Measure) -> Tensor:
        scores = measure.scores(queries, candidates)
        ctx.measure = measure
        ctx.save_for_backward(queries, candidates, scores)
        return scores

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None]:
        queries, candidates, scores = ctx.saved_tensors
        out = torch.empty_like(candidates)
        ours = upstream.clone(memory_format=torch.contiguous_format)
        return ctx.measure.gradients(queries, candidates, scores, ours, out), out, None


def _products(queries: Tensor, candidates: Tensor, out: Tensor | None) -> Tensor:
    is_plain_cpu = queries.is_cpu and queries.dtype == torch.float32
    if out is None and is_plain_cpu and torch.backends.mkldnn.is_available():
        # For float32, oneDNN is up to twice as fast as the BLAS behind `mm`.
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            queries, candidates, None, "none", [], ""
        )
        return result
    return torch.mm(queries, candidates.T, out=out)


class Dot(Measure):
    is_distance = False
    is_product = True

    def paired(self, queries: Tensor, candidates: Tensor) -> Tensor:
        return (queries * candidates).sum(-1)

    def scores(self, queries: Tensor, candidates: Tensor, out: Tensor | None = None) -> Tensor:
        return _products(queries, candidates, out)

    def gradients(
        self, queries: Tensor, candidates: Tensor, scores: Tensor, upstream: Tensor, out: Tensor
    ) -> Tensor:
        torch.mm(upstream.T, queries, out=out)
        return upstream @ candidates


class Euclidean(Measure):
    """-‖q - c‖₂, by way of ‖q‖² + ‖c‖² - 2 q·c."""

    is_product = True

    def paired(self, queries: Tensor, candidates: Tensor) -> Tensor:
        distances: Tensor = torch.linalg.vector_norm(queries - candidates, dim=-1)
        return -distances

    def scores(self, queries: Tensor, candidates: Tensor, out: Tensor | None = None) -> Tensor:
        query_squares = queries.square().sum(1, keepdim=True)
        squares = _products(-2 * queries, candidates, out)
        squares += torch.linalg.vector_norm(candidates, dim=1).square()
        squares += query_squares
        # Below this the difference is rounding noise, and dividing by it would blow up gradients.
        floor = query_squares * torch.finfo(queries.dtype).eps + TINY
        return squares.clamp_(min=floor).sqrt_().neg_()

    def gradients(
        self, queries: Tensor, candidates: Tensor, scores: Tensor, upstream: Tensor, out: Tensor
    ) -> Tensor:
        pull = upstream.div_(scores)
        torch.mm(pull.T, -queries, out=out).addcmul_(candidates, pull.sum(0)[:, None])
        return (pull @ -candidates).addcmul_(queries, pull.sum(1, keepdim=True))


class SummedModuli(Measure):
    """-Σ|qᵢ - cᵢ| over real components (L1), or over complex ones laid out as [real, imaginary]."""

    _BLOCK_ELEMENTS = 2**26

    def __init__(self, *, is_complex: bool) -> None:
        self._is_complex = is_complex

    def paired(self, queries: Tensor, candidates: Tensor) -> Tensor:
        gaps = queries - candidates
        if not self._is_complex:
            return -gaps.abs().sum(-1)
        real, imaginary = gaps.square().chunk(2, -1)
        return -(real + imaginary + TINY).sqrt().sum(-1)

    def scores(self, queries: Tensor, candidates: Tensor, out: Tensor | None = None) -> Tensor:
        out = queries.new_empty(len(queries), len(candidates)) if out is None else out
        if kernels := _distance_kernels(queries.device.type):
            kernels.scores(queries, candidates, self._is_complex, out)
            return out
        for block in self._blocks(queries, candidates):
            out[:, block] = self.paired(queries[:, None], candidates[block])
        return out

    def gradients(
        self, queries: Tensor, candidates: Tensor, scores: Tensor, upstream: Tensor, out: Tensor
    ) -> Tensor:
        if kernels := _distance_kernels(queries.device.type):
            result: Tensor = kernels.gradients(queries, candidates, upstream, self._is_complex, out)
            return result
        total = torch.zeros_like(queries)
        for block in self._blocks(queries, candidates):
            pair = queries.detach().requires_grad_(), candidates[block].detach().requires_grad_()
            with torch.enable_grad():
                part = self.paired(pair[0][:, None], pair[1])
            of_queries, out[block] = torch.autograd.grad(part, pair, upstream[:, block])
            total += of_queries
        return total

    def _blocks(self, queries: Tensor, candidates: Tensor) -> list[slice]:
        width = max(1, self._BLOCK_ELEMENTS // queries.numel())
        return [slice(start, start + width) for start in range(0, len(candidates), width)]


@functools.cache
def _distance_kernels(device_type: str) -> ModuleType | None:
    """Compiled loops for this device, loaded on first use since their compilers import slowly."""
    if device_type == "cpu":
        return importlib.import_module("kgmodels.kernels.distances_cpu")
    # Triton builds its launcher with a C compiler, which GPU containers often lack.
    has_compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    if has_compiler and importlib.util.find_spec("triton"):
        return importlib.import_module("kgmodels.kernels.distances_cuda")
    return None


DOT = Dot()
L2 = Euclidean()
L1 = SummedModuli(is_complex=False)
MODULUS = SummedModuli(is_complex=True)
