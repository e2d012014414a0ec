"""Refitting a measured model and fitting its confidence, a step at a time."""

from collections.abc import Callable, Generator

from kgmodels.model import TrainedModel


def completed(
    steps: Generator[float, None, TrainedModel], on_step: Callable[[], object]
) -> TrainedModel:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            model: TrainedModel = end.value
            return model
        on_step()
