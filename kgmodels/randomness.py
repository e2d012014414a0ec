"""Random streams that depend only on where a run stands, so that resuming needs no saved state."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor


def reseed(generator: torch.Generator, seed: int, *position: int) -> torch.Generator:
    state = np.random.SeedSequence(seed, spawn_key=position).generate_state(1, np.uint64)
    return generator.manual_seed(int(state[0]))


@contextmanager
def global_seed(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed the streams that PyTorch's own layers draw from, and leave the caller's as they were."""
    streams = [torch.default_generator]
    if device and device.type == "cuda":
        streams.append(torch.cuda.default_generators[device.index])
    states = [stream.get_state() for stream in streams]
    for stream in streams:
        # Not the very seed, whose numbers a generator of ours may be drawing too.
        stream.manual_seed(seed ^ 0x5EED)
    try:
        yield
    finally:
        for stream, state in zip(streams, states, strict=True):
            stream.set_state(state)


def coin_flips(shape: tuple[int, ...], chance: float, generator: torch.Generator) -> Tensor:
    """Ones with the given chance, else zeros."""
    if generator.device.type != "cpu":
        return torch.empty(shape, device=generator.device).bernoulli_(chance, generator=generator)
    # PyTorch's CPU generator draws one number at a time; NumPy's fills 16 bits ten times faster.
    count, seed = math.prod(shape), int(torch.randint(2**62, (), generator=generator))
    bits = np.random.SFC64(seed).random_raw(-(-count // 4)).view(np.uint16)[:count]
    return torch.from_numpy(bits < round(chance * 2**16)).view(shape).float()


def dropout_mask(shape: tuple[int, ...], share: float, generator: torch.Generator) -> Tensor:
    return coin_flips(shape, 1 - share, generator).div_(1 - share)
