"""Choosing an ensemble's weights on validation."""

import time
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.config import EnsembleConfig, impossible
from kgmodels.evaluation.metrics import Ranks, summarise
from kgmodels.evaluation.ranks import Validation
from kgmodels.model import TrainedModel
from kgmodels.models.blend import Blend, BlendRanker
from kgmodels.queries import FOLDS, both_directions, fold_of
from kgmodels.training.base import EpochReport, Event, Progress, Setup, State, Training


class BlendSearch(Training):
    """Each epoch tries every weight a step up and a step down, with finer steps than the last.

    The search is then repeated without each fold, for the weights that will rank that fold.
    """

    def __init__(self, setup: Setup, config: EnsembleConfig) -> None:
        super().__init__(setup)
        self._config = config
        found = [member.name for member in setup.members]
        if config.member_models not in (None, found):
            raise impossible("members", f"must be runs of {config.member_models}, not of {found}")
        self._members = setup.copies_of_members("members")
        self._rankers = [member.bind(setup.graph) for member in self._members]
        self._validation = Validation(setup.graph, config.validation_sample, config)
        self._weights = config.weights or self._equal_voices()
        self._epoch, self._best_epoch = 1, 0
        self._fold_weights: list[list[float]] = []
        self._tried: dict[tuple[float, ...], Ranks] = {}

    @property
    def best_epoch(self) -> int:
        return self._best_epoch

    @property
    def epochs_done(self) -> int:
        return self._epoch - 1

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for m in self._members for tensor in m.state_dict().values())

    def run(self) -> Iterator[Event]:
        epochs = 1 if self._config.weights else self._config.epochs
        while self._epoch <= epochs:
            started = time.perf_counter()
            weights, valid = self._weights, None
            if self.setup.graph.stats.valid:
                weights, valid = yield from self._search(weights, self._epoch, slice(None))
            improved = self._epoch == 1 or weights != self._weights
            # There is no training loss; what the search lowers is the distance from a perfect MRR.
            loss = 1 - valid["mrr"] if valid else 0.0
            report = EpochReport(self._epoch, loss, time.perf_counter() - started, valid, improved)
            self._best_epoch = self._epoch if improved else self._best_epoch
            self._weights, self._epoch = weights, self._epoch + 1
            yield report
        if not self._config.weights:
            yield from self._cross_fit()

    def _cross_fit(self) -> Iterator[Progress]:
        queries = both_directions(self._validation.triples, self.setup.graph.stats.relations)
        folds = fold_of(*map(torch.from_numpy, queries[:2])).view(2, -1).numpy()
        self._fold_weights = []
        for fold in range(FOLDS):
            # A triple that is asked in this fold, from either side, has no say.
            weights, others = self._equal_voices(), (folds != fold).all(axis=0)
            for epoch in range(1, self._config.epochs + 1) if others.any() else ():
                weights, _ = yield from self._search(weights, epoch, others)
            self._fold_weights.append(weights)

    def result(self) -> TrainedModel:
        blend = Blend(self._config, self._members, self._weights, self._fold_weights)
        blend.name = self.setup.model
        return TrainedModel(blend, self.setup.inherited)

    def state(self) -> State:
        place = {"epoch": self._epoch, "best_epoch": self._best_epoch}
        return {}, {}, {"weights": self._weights} | place

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._weights, self._epoch = metadata["weights"], metadata["epoch"]
        self._best_epoch = metadata["best_epoch"]

    def _search(
        self, best: list[float], epoch: int, triples: slice | NDArray[np.bool_]
    ) -> Generator[Progress, None, tuple[list[float], dict[str, float]]]:
        valid = summarise((yield from self._ranks(best, 0.0))[:, triples])
        if self._config.weights:
            return best, valid
        count, step = len(best), 3 ** (2 ** (1 - epoch))
        # A weight of zero could never grow again, so members are only dropped at the end.
        factors = [step, 1 / step, *([0.0] if epoch == self._config.epochs else [])]
        for index in range(count):
            start = best
            for factor in factors:
                trial = [w * factor if i == index else w for i, w in enumerate(start)]
                if any(trial):
                    trial = [weight / sum(trial) for weight in trial]
                    found = summarise((yield from self._ranks(trial, index / count))[:, triples])
                    if found["mrr"] > valid["mrr"]:
                        best, valid = trial, found
        return best, valid

    def _ranks(self, weights: list[float], fraction: float) -> Generator[Progress, None, Ranks]:
        """The searches mostly try the same weights, which are ranked only once."""
        key = tuple(round(weight, 12) for weight in weights)
        if key not in self._tried:
            for _ in self._validation.run(BlendRanker(self._rankers, weights).cross_fitted()):
                yield Progress(self._epoch, fraction)
            self._tried[key] = self._validation.selected
        return self._tried[key]

    def _equal_voices(self) -> list[float]:
        """Weights that give each member's scores the same spread."""
        graph = self.setup.graph  # An inductive dataset's valid may belong to its other graph.
        triples = graph.valid if len(graph.valid) else graph.train
        probes = torch.from_numpy(triples[:32]).to(self.setup.device)
        spreads = [r.scores(probes[:, 0], probes[:, 1]).std(1).mean() for r in self._rankers]
        inverses = [1 / max(float(spread), 1e-12) for spread in spreads]
        return [inverse / sum(inverses) for inverse in inverses]
