"""Summed moduli of all pairs on a GPU, in Triton. No atomic additions, so results repeat."""

# Triton reads these annotations as part of its own language, which mypy does not know.
# mypy: disable-error-code="untyped-decorator"

import torch
import triton
import triton.language as tl
from torch import Tensor

from kgmodels.kernels.measures import TINY


@triton.jit
def _scores(
    queries: tl.tensor,  # [dim, rows]
    candidates: tl.tensor,  # [dim, columns]
    out: tl.tensor,
    rows: int,
    columns: int,
    components: int,
    tiny: float,
    is_complex: tl.constexpr,
    tile: tl.constexpr,
) -> None:
    i = tl.program_id(1).to(tl.int64) * tile + tl.arange(0, tile)
    j = tl.program_id(0).to(tl.int64) * tile + tl.arange(0, tile)
    query, candidate = queries + i % rows, candidates + j % columns
    imaginary_offset = tl.full((), 1, tl.int64) * components
    total = tl.zeros((tile, tile), tl.float32)
    for _ in range(components):
        real = tl.load(query)[:, None] - tl.load(candidate)[None, :]
        if is_complex:
            imaginary = (
                tl.load(query + imaginary_offset * rows)[:, None]
                - tl.load(candidate + imaginary_offset * columns)[None, :]
            )
            total += tl.sqrt(real * real + imaginary * imaginary + tiny)
        else:
            total += tl.abs(real)
        query += rows
        candidate += columns
    inside = (i < rows)[:, None] & (j < columns)[None, :]
    tl.store(out + i[:, None] * columns + j[None, :], -total, inside)


@triton.jit
def _gradient(
    ours: tl.tensor,  # [rows, dim]
    theirs: tl.tensor,  # [columns, dim]
    upstream: tl.tensor,  # [columns, rows]
    out: tl.tensor,
    rows: int,
    columns: int,
    dim: int,
    components: int,
    tiny: float,
    is_complex: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    i = tl.program_id(0).to(tl.int64) * height + tl.arange(0, height)
    k = tl.program_id(1) * width + tl.arange(0, width)
    inside = (i < rows)[:, None] & (k < components)[None, :]
    cells = i[:, None] * dim + k[None, :]
    our_real = tl.load(ours + cells, inside, other=0.0)
    real_total = tl.zeros((height, width), tl.float32)
    imaginary_total = tl.zeros((height, width), tl.float32)
    if is_complex:
        our_imaginary = tl.load(ours + cells + components, inside, other=0.0)
    their, weights = theirs + k % components, upstream + i % rows
    for _ in range(columns):
        weight = tl.load(weights)[:, None]
        real = our_real - tl.load(their)[None, :]
        if is_complex:
            imaginary = our_imaginary - tl.load(their + components)[None, :]
            pull = weight * tl.rsqrt(real * real + imaginary * imaginary + tiny)
            real_total -= pull * real
            imaginary_total -= pull * imaginary
        else:
            real_total -= tl.where(real > 0, weight, tl.where(real < 0, -weight, 0.0))
        their += dim
        weights += rows
    tl.store(out + cells, real_total, inside)
    if is_complex:
        tl.store(out + cells + components, imaginary_total, inside)


def scores(queries: Tensor, candidates: Tensor, is_complex: bool, out: Tensor) -> None:
    (rows, dim), columns, tile = queries.shape, len(candidates), 64
    components = dim // 2 if is_complex else dim
    inputs = queries.T.contiguous(), candidates.T.contiguous()
    with torch.cuda.device(out.device):
        launch = _scores[triton.cdiv(columns, tile), triton.cdiv(rows, tile)]
        launch(*inputs, out, rows, columns, components, TINY, is_complex, tile)


def gradients(
    queries: Tensor, candidates: Tensor, upstream: Tensor, is_complex: bool, out: Tensor
) -> Tensor:
    dim, height, width = queries.shape[1], 16, 64
    components = dim // 2 if is_complex else dim
    of_queries = queries.new_empty(queries.shape)
    # A distance is symmetric, so one kernel serves both sides.
    for ours, theirs, weights, result in (
        (queries, candidates, upstream.T, of_queries),
        (candidates, queries, upstream, out),
    ):
        inputs = ours.contiguous(), theirs.contiguous(), weights.contiguous()
        sizes = len(ours), len(theirs), dim, components
        with torch.cuda.device(out.device):
            launch = _gradient[triton.cdiv(len(ours), height), triton.cdiv(components, width)]
            launch(*inputs, result, *sizes, TINY, is_complex, height, width)
    return of_queries
