"""An evidence run: its base's epochs, if it has to train one, and then the fit."""

import time
from collections.abc import Iterator
from typing import Any

from torch import Tensor

from kgmodels.config import EvidenceConfig
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import validation_ranking
from kgmodels.evidence.fitting import fit_evidence
from kgmodels.evidence.ranker import Evidence
from kgmodels.model import TrainedModel
from kgmodels.prediction.stored import NamedRanker
from kgmodels.training.base import EpochReport, Event, Progress, Setup, State, Training


class GivenBase(Training):
    """A finished run in the place of a training: one epoch, which only validates it."""

    def __init__(self, setup: Setup, config: EvidenceConfig) -> None:
        super().__init__(setup)
        self._config, self._reported = config, False
        (member,) = setup.members
        base = member.named.copy_to(setup.device)
        # Refuses, before any work is done, a base that cannot be asked from both ends.
        base.ranker.two_way()
        self._model = TrainedModel(
            base.name, base.config, setup.graph, base.ranker, setup.inherited
        )

    best_epoch = 1

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for tensor in self._model.ranker.tensors().values())

    def run(self) -> Iterator[Event]:
        if self._reported:
            return
        started, valid = time.perf_counter(), None
        if self.setup.graph.stats.valid:
            ranking = validation_ranking(self.setup.graph, self._config.validation_sample)
            ranker = self._model.ranker.cross_fitted()
            yield from (Progress(1, fraction) for fraction in ranking.run(ranker))
            valid = summarise(ranking.ranks[0])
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

    def __init__(self, setup: Setup, config: EvidenceConfig, base: Training) -> None:
        super().__init__(setup)
        self._config, self._base = config, base
        self._evidence: Evidence | None = None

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
        yield from self._base.run()
        for _ in self._fit(self._base.result().named):
            yield Progress(self.epochs_done + 1, 0.0, stage="reranking")

    def _fit(self, base: NamedRanker) -> Iterator[float]:
        self._evidence = yield from fit_evidence(self.setup, self._config, base)

    def state(self) -> State:
        return self._base.state()

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._base.go_on_from(tensors, metadata)

    def result(self) -> TrainedModel:
        if self._evidence is None:
            raise RuntimeError("An evidence model exists only once run() has ended.")
        setup = self.setup
        return TrainedModel(setup.model, self._config, setup.graph, self._evidence, setup.inherited)
