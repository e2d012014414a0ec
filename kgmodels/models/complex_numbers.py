"""Complex vectors stored as real ones: all real parts, then all imaginary parts."""

from typing import Any

import torch
from torch import Tensor


class _Product(torch.autograd.Function):
    """left · right, or with sign -1 left · conj(right), with no tensors in between."""

    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor, sign: int) -> Tensor:
        ctx.save_for_backward(left, right)
        ctx.sign, product = sign, left.new_empty(left.shape)
        (a, b), (c, d), (real, imaginary) = (x.chunk(2, -1) for x in (left, right, product))
        torch.mul(a, c, out=real).addcmul_(b, d, value=-sign)
        torch.mul(b, c, out=imaginary).addcmul_(a, d, value=sign)
        return product

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        (left, right), of_left, of_right = ctx.saved_tensors, None, None
        if ctx.needs_input_grad[0]:
            of_left = multiply(upstream, right, -ctx.sign)
        if ctx.needs_input_grad[1]:
            plain, conjugated = (upstream, left) if ctx.sign > 0 else (left, upstream)
            of_right = multiply(plain, conjugated, -1)
        return of_left, of_right, None


def multiply(left: Tensor, right: Tensor, sign: int = 1) -> Tensor:
    """Of two tensors of one shape."""
    product: Tensor = _Product.apply(left, right, sign)  # type: ignore[no-untyped-call]
    return product


def conjugate(vectors: Tensor) -> Tensor:
    real, imaginary = vectors.chunk(2, -1)
    return torch.cat([real, -imaginary], -1)


def squared_moduli(vectors: Tensor) -> Tensor:
    return torch.unflatten(vectors * vectors, -1, (2, -1)).sum(-2)
