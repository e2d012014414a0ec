"""A model with a table of entities, trained on one graph of a dataset and measured on the other."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from torch import Tensor

from kgmodels.config import impossible
from kgmodels.graph.inductive import parts_of
from kgmodels.model import TrainedModel
from kgmodels.training.base import Event, Setup, State, Training


class InductiveTraining(Training):
    def __init__(self, setup: Setup, start: Callable[[Setup], Training]) -> None:
        super().__init__(setup)
        training, inference = parts_of(setup.graph)
        if training.entities.positions(inference.entities.ids).max() < 0:
            raise impossible(
                "model",
                f"{setup.model} learns a vector for each entity, and the inference graph shares no "
                "entity with train, so its entities have no neighbours to take vectors from. "
                "Train rules, which needs none",
            )
        self._inner = start(replace(setup, graph=training))

    def run(self) -> Iterator[Event]:
        return self._inner.run()

    def state(self) -> State:
        return self._inner.state()

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._inner.go_on_from(tensors, metadata)

    def result(self) -> TrainedModel:
        trained = self._inner.result()
        return TrainedModel(trained.module, trained.inherited, self.setup.graph)

    @property
    def best_epoch(self) -> int:
        return self._inner.best_epoch

    @property
    def epochs_done(self) -> int:
        return self._inner.epochs_done

    @property
    def parameter_count(self) -> int:
        return self._inner.parameter_count
