"""Complex vectors stored as real ones: all real parts, then all imaginary parts."""

import torch
from torch import Tensor


def multiply(left: Tensor, right: Tensor) -> Tensor:
    (a, b), (c, d) = left.chunk(2, -1), right.chunk(2, -1)
    return torch.cat([a * c - b * d, a * d + b * c], -1)


def conjugate(vectors: Tensor) -> Tensor:
    real, imaginary = vectors.chunk(2, -1)
    return torch.cat([real, -imaginary], -1)


def squared_moduli(vectors: Tensor) -> Tensor:
    real, imaginary = (vectors * vectors).chunk(2, -1)
    return real + imaginary
