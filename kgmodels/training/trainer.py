"""The one training loop: epochs of steps, validation, early stopping, and a state to resume."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Generator, Tensor

from kgmodels.catalogue import find_model, restore_model
from kgmodels.checkpoint import nest, unnest
from kgmodels.config import TrainingConfig
from kgmodels.errors import DivergedError
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Validation
from kgmodels.model import TrainedModel
from kgmodels.models.custom import ModuleModel
from kgmodels.models.embedding import VectorModel
from kgmodels.models.network import Network
from kgmodels.module import Model
from kgmodels.randomness import global_seed, reseed
from kgmodels.training.base import EpochReport, Event, Progress, Setup, State, Training
from kgmodels.training.steps import AutogradStep, Step, VectorStep
from kgmodels.training.warm_start import copy_weights

# Reading the loss makes a GPU wait, so it is not done at every step.
_STEPS_BETWEEN_CHECKS = 200


@dataclass
class _Place:
    """Where a run stands."""

    epoch: int = 1
    step: int = 0
    seconds: float = 0.0
    best_epoch: int = 0
    best_merit: float = 0.0
    validations_since_best: int = 0


class Trainer(Training):
    def __init__(self, setup: Setup, config: TrainingConfig, earlier: Model | None = None) -> None:
        """`setup.start_from`, or else `earlier`, has weights to take the place of random ones."""
        super().__init__(setup)
        graph, device, entry = setup.graph, setup.device, find_model(setup.model)
        assert isinstance(entry, VectorModel | ModuleModel)
        self._config, self._place = config, _Place()
        self._generator = reseed(Generator(device), config.seed)
        self.module = entry.build(config, graph, self._generator, setup.cache)
        if earlier := setup.start_from.module if setup.start_from else earlier:
            copy_weights(graph, earlier, self.module)
        self._step: Step
        if isinstance(self.module, Network):
            self._step = VectorStep(self.module, graph, device)
        else:
            self._step = AutogradStep(self.module, config, graph, device)
        self._validation = Validation(graph, config.validation_sample, config)

        self._loss = torch.zeros((), device=device)
        self._weights = self.module.state_dict()
        self._averaged = _copies(self._weights) if config.averaging else {}
        self._best: dict[str, Tensor] = {}

    @property
    def best_epoch(self) -> int:
        return self._place.best_epoch

    @property
    def epochs_done(self) -> int:
        return self._place.epoch - 1

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for tensor in self.module.parameters())

    def run(self) -> Iterator[Event]:
        place, patience = self._place, self._config.patience or math.inf
        while place.epoch <= self._config.epochs and place.validations_since_best < patience:
            yield from self._timed(self._steps())
            candidate, valid = None, None
            if place.epoch % self._config.validate_every == 0 or place.epoch == self._config.epochs:
                candidate = self._candidate()
                if self.setup.graph.stats.valid:
                    ranker = self._model(candidate).bind(self.setup.graph)
                    yield from self._timed(1.0 for _ in self._validation.run(ranker))
                    valid = summarise(self._validation.selected)
            yield self._close_epoch(candidate, valid)

    def result(self) -> TrainedModel:
        best = self._model(self._best or _copies(self._candidate()))
        return TrainedModel(best, self.setup.inherited)

    def state(self) -> State:
        metadata = {"place": asdict(self._place), "epochs": self._config.epochs}
        return self._live_tensors(), nest("best", self._best), metadata

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._best, self._place = unnest("best", tensors), _Place(**metadata["place"])
        if self._config.epochs > metadata["epochs"]:
            # Asking for more epochs overrules an early stop.
            self._place.validations_since_best = 0

    def _live_tensors(self) -> dict[str, Tensor]:
        return (
            {"loss": self._loss}
            | nest("weights", self._weights)
            | nest("averaged", self._averaged)
            | nest("optimizer", self._step.optimizer.state)
        )

    def _timed(self, fractions: Iterator[float]) -> Iterator[Progress]:
        """Progress events, counting only our own time and not the listener's."""
        started = time.perf_counter()
        for fraction in fractions:
            self._place.seconds += time.perf_counter() - started
            yield Progress(self._place.epoch, fraction)
            started = time.perf_counter()

    def _steps(self) -> Iterator[float]:
        place, config, steps = self._place, self._config, self._step.batches.steps
        if place.step == 0:
            self._step.begin_epoch()
        batch_at = self._step.batches.shuffled(reseed(self._generator, config.seed, place.epoch))
        while place.step < steps:
            generator = reseed(self._generator, config.seed, place.epoch, place.step)
            with global_seed(generator.initial_seed(), self._loss.device):
                self._loss += self._step(batch_at(place.step), generator)
            place.step += 1
            if place.step == steps or place.step % _STEPS_BETWEEN_CHECKS == 0:
                self._require_finite(self._loss, "loss")
            if place.step == steps:
                share = 1 / (1 + config.averaging * (place.epoch - 1))
                for name, averaged in self._averaged.items():
                    if averaged.is_floating_point():
                        averaged.lerp_(self._weights[name], share)
                    else:
                        averaged.copy_(self._weights[name])
            yield place.step / steps

    def _candidate(self) -> dict[str, Tensor]:
        tensors = self._step.kept(self._averaged or self._weights)
        self._require_finite(torch.stack([t.sum() for t in tensors.values()]).sum(), "weights")
        return tensors

    def _model(self, tensors: dict[str, Tensor]) -> Model:
        metadata = {"model": self.setup.model, "config": self._config.model_dump(), "details": {}}
        return restore_model(self.setup.graph, tensors, metadata)

    def _close_epoch(
        self, candidate: dict[str, Tensor] | None, valid: dict[str, float] | None
    ) -> EpochReport:
        place = self._place
        # With no validation triples there is nothing to choose by, and the latest weights stand.
        merit = math.inf
        if valid:
            merit = valid["mrr"] if self._config.select_by == "mrr" else 1 / valid["mr"]
        improved = candidate is not None and merit > place.best_merit
        if candidate is not None and improved:
            self._best = _copies(candidate)
            place.best_epoch, place.validations_since_best = place.epoch, 0
            place.best_merit = merit if valid else 0.0
        elif valid:
            place.validations_since_best += 1
        summed = self._config.reduction == "sum"
        loss = float(self._loss) / (
            self.setup.graph.stats.train if summed else self._step.batches.steps
        )
        report = EpochReport(place.epoch, loss, place.seconds, valid, improved)
        place.epoch, place.step, place.seconds = place.epoch + 1, 0, 0.0
        self._loss.zero_()
        return report

    def _require_finite(self, value: Tensor, what: str) -> None:
        if not value.isfinite():
            raise DivergedError(
                f"Training diverged in epoch {self._place.epoch}: the {what} became "
                f"{float(value)}. Lower learning_rate (now {self._config.learning_rate:g})."
            )


def _copies(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in tensors.items()}
