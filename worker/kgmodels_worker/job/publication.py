"""An attempt at a run whose model was trained elsewhere. It is evaluated as any other."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from torch import Tensor

from kgmodels.config import RunConfig
from kgmodels.environment import choose_device
from kgmodels.importing.saved import adopt_saved
from kgmodels.model import TrainedModel
from kgmodels.training.base import Event, Setup, State, Training
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import results, runs
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.tables import Run
from kgmodels_worker.job.attempt import Attempt
from kgmodels_worker.job.channel import Channel
from kgmodels_worker.job.recorder import Recorder


def kind_of_attempt(lease: RunLease, channel: Channel) -> type[Attempt]:
    run = Recorder(lease, channel).with_retries(lambda: _run_of(lease))
    return Attempt if run.origin == "trained" else Publication


class Publication(Attempt):
    """It keeps no state and no training time, since the training was not ours."""

    def _prepare(self) -> tuple[Training, RunConfig]:
        database, run = self._lease.database, _run_of(self._lease)
        graph = datasets.load_graph(database, run.dataset_id)
        with results.model_folder(database, run.id) as folder:
            model = adopt_saved(folder, graph)
        return _Given(Setup(run.model, graph, choose_device(self._device)), model), model.config

    def _train(self, training: Training, config: RunConfig) -> None:
        self._recorder.say("The model was trained on this dataset's train split. Evaluating it.")
        self._recorder.flush(parameter_count=training.parameter_count, versions=self._versions)

    def _finish(self, training: Training, config: RunConfig, model: TrainedModel) -> TrainedModel:
        if not (model.serving.splits or model.serving.confidence):
            model = super()._finish(training, config, model)
        self._recorder.note(training_seconds=0.0)
        return model

    def _save(self, training: Training) -> float:
        return 0.0

    def _write_state(self, training: Training, beside: TrainedModel | None, folder: Path) -> None:
        pass


class _Given(Training):
    """A training that has already ended."""

    best_epoch = epochs_done = 0

    def __init__(self, setup: Setup, model: TrainedModel) -> None:
        super().__init__(setup)
        self._model = model

    @property
    def parameter_count(self) -> int:
        return self._model.module.parameter_count

    def run(self) -> Iterator[Event]:
        return iter(())

    def result(self) -> TrainedModel:
        return self._model

    def state(self) -> State:
        return {}, {}, {}

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        pass


def _run_of(lease: RunLease) -> Run:
    with lease.database.read() as session:
        return runs.get(session, lease.id)
