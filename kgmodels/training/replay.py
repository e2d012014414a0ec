"""Steps replayed as CUDA graphs: launching a step's many small kernels outlasts running them."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace

import torch
from torch import Generator, Tensor
from torch.nn.functional import pad

from kgmodels.module import Batch

Step = Callable[[Batch, Generator], Tensor]

# A graph has fixed shapes, so the number of answers is rounded up to one of a few.
_ANSWERS_MULTIPLE = 256


@dataclass(frozen=True)
class _Recording:
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    loss: Tensor


class ReplayedStep:
    """Runs each shape of batch once as it is, which warms libraries up, and then records it."""

    def __init__(self) -> None:
        self._recordings: dict[tuple[int, int], _Recording | None] = {}
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, step: Step, batch: Batch, generator: Generator) -> Tensor:
        batch = padded(batch)
        shape = len(batch.anchors), len(batch.answers)
        if shape not in self._recordings:
            self._recordings[shape] = None
            return step(batch, generator)
        with torch.cuda.device(generator.device):
            recording = self._recordings[shape] or self._record(step, batch, generator)
            self._recordings[shape] = recording
            for fixed, given in zip(recording.inputs, _tensors(batch).values(), strict=True):
                fixed.copy_(given)
            recording.graph.replay()
        return recording.loss

    def _record(self, step: Step, batch: Batch, generator: Generator) -> _Recording:
        inputs = {name: tensor.clone() for name, tensor in _tensors(batch).items()}
        graph = torch.cuda.CUDAGraph()
        graph.register_generator_state(generator)
        with (
            _no_collection(),
            torch.cuda.graph(graph, self._pool, torch.cuda.Stream(), "thread_local"),
        ):
            loss = step(Batch(**inputs), generator)
        return _Recording(graph, list(inputs.values()), loss)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Freeing an earlier training's graph in the middle of a recording would spoil it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _tensors(batch: Batch) -> dict[str, Tensor]:
    found = {field.name: getattr(batch, field.name) for field in fields(batch)}
    return {name: tensor for name, tensor in found.items() if tensor is not None}


def padded(batch: Batch) -> Batch:
    """The same loss from a rounder shape: the added answers belong to a query of weight zero."""
    if batch.rows is None:
        return batch
    one, spare = (0, 1), (0, -len(batch.answers) % _ANSWERS_MULTIPLE)
    return replace(
        batch,
        anchors=pad(batch.anchors, one),
        relations=pad(batch.relations, one),
        weights=pad(batch.weights, one),
        answers=pad(batch.answers, spare),
        answer_weights=pad(batch.answer_weights, spare),
        rows=pad(batch.rows, spare, value=len(batch.anchors)),
    )
