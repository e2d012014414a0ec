"""An evidence run: its base's epochs, if it has to train one, and then the fit."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from torch import Tensor

from kgmodels.config import EvidenceConfig, impossible
from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Validation
from kgmodels.evidence.text_model import TextModel
from kgmodels.model import TrainedModel
from kgmodels.models.complex import MODEL as BASE
from kgmodels.ranker import TwoWay, require
from kgmodels.training.base import EpochReport, Event, Progress, Setup, State, Training
from kgmodels.training.reranking.fitting import fit_evidence
from kgmodels.training.reranking.text_vectors import read_texts
from kgmodels.training.trainer import Trainer


class GivenBase(Training):
    """A finished run in the place of a training: one epoch, which only validates it."""

    def __init__(self, setup: Setup, config: EvidenceConfig) -> None:
        super().__init__(setup)
        self._config, self._reported = config, False
        self._model = TrainedModel(setup.copies_of_members("base_run")[0])
        try:
            require(self._model.ranker, TwoWay).two_way()
        except QueryError:
            reason = "must be a model of vectors or an ensemble of them, and not an evidence run"
            raise impossible("base_run", reason) from None

    best_epoch = 1

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for tensor in self._model.module.state_dict().values())

    def run(self) -> Iterator[Event]:
        if self._reported:
            return
        started, valid = time.perf_counter(), None
        if self.setup.graph.stats.valid:
            ranking = Validation(self.setup.graph, self._config.validation_sample, self._config)
            ranker = self._model.ranker.cross_fitted()
            yield from (Progress(1, fraction) for fraction in ranking.run(ranker))
            valid = summarise(ranking.selected)
        self._reported = True
        yield EpochReport(1, 0.0, time.perf_counter() - started, valid, improved=True)

    def state(self) -> State:
        return {}, {}, {"reported": self._reported}

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._reported = metadata["reported"]

    def result(self) -> TrainedModel:
        return self._model

    @property
    def epochs_done(self) -> int:
        return int(self._reported)


class EvidenceTraining(Training):
    """The state is the base's alone: the fit is short and repeats exactly, so it is done again."""

    def __init__(self, setup: Setup, config: EvidenceConfig) -> None:
        super().__init__(setup)
        self._config = config
        self._base = (
            GivenBase(setup, config)
            if config.base_run
            else Trainer(replace(setup, model=BASE.name), config.of_base())
        )
        self._result: TrainedModel | None = None

    @property
    def best_epoch(self) -> int:
        return self._base.best_epoch

    @property
    def epochs_done(self) -> int:
        return self._base.epochs_done

    @property
    def parameter_count(self) -> int:
        return self._base.parameter_count

    def run(self) -> Iterator[Event]:
        # First, so that a text model which cannot be loaded fails the run at once.
        text = yield from read_texts(self.setup, self._config, self.epochs_done + 1)
        yield from self._base.run()
        for _ in self._fit(text):
            yield Progress(self.epochs_done + 1, 0.0, stage="reranking")

    def _fit(self, text: TextModel | None) -> Iterator[float]:
        evidence = yield from fit_evidence(
            self.setup, self._config, self._base.result().module, text
        )
        evidence.name = self.setup.model
        self._result = TrainedModel(evidence.requires_grad_(False), self.setup.inherited)

    def state(self) -> State:
        return self._base.state()

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._base.go_on_from(tensors, metadata)

    def result(self) -> TrainedModel:
        if self._result is None:
            raise RuntimeError("An evidence model exists only once run() has ended.")
        return self._result
