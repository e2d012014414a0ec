"""Choosing an ensemble's weights on validation."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path

import torch

from kgmodels.checkpoint import read_checkpoint, write_checkpoint
from kgmodels.config import EnsembleConfig
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import validation_ranking
from kgmodels.model import TrainedModel
from kgmodels.prediction.blend import Blend
from kgmodels.training.base import EpochReport, Event, Progress, Setup, Training


class BlendSearch(Training):
    """Each epoch tries every weight a step up and a step down, with finer steps than the last."""

    def __init__(self, setup: Setup, config: EnsembleConfig) -> None:
        super().__init__(setup)
        self._config = config
        self._members = [member.named.copy_to(setup.device) for member in setup.members]
        self._validation = validation_ranking(setup.graph, config.validation_sample)
        self._weights = config.weights or self._equal_voices()
        self._epoch, self._best_epoch = 1, 0

    @property
    def best_epoch(self) -> int:
        return self._best_epoch

    @property
    def epochs_done(self) -> int:
        return self._epoch - 1

    @property
    def parameter_count(self) -> int:
        return sum(tensor.numel() for tensor in self._blend(self._weights).tensors().values())

    def run(self) -> Iterator[Event]:
        epochs = 1 if self._config.weights else self._config.epochs
        while self._epoch <= epochs:
            started = time.perf_counter()
            weights, valid = self._weights, None
            if self.setup.graph.stats.valid:
                weights, valid = yield from self._search(is_last=self._epoch == epochs)
            improved = self._epoch == 1 or weights != self._weights
            # There is no training loss; what the search lowers is the distance from a perfect MRR.
            loss = 1 - valid["mrr"] if valid else 0.0
            report = EpochReport(self._epoch, loss, time.perf_counter() - started, valid, improved)
            self._best_epoch = self._epoch if improved else self._best_epoch
            self._weights, self._epoch = weights, self._epoch + 1
            yield report

    def result(self) -> TrainedModel:
        blend = self._blend(self._weights)
        return TrainedModel(self.setup.model, self._config, self.setup.graph, blend)

    def save_state(self, folder: Path) -> None:
        facts = {"weights": self._weights, "epoch": self._epoch, "best_epoch": self._best_epoch}
        write_checkpoint(folder, "state", {}, facts)

    def load_state(self, folder: Path) -> None:
        _, facts = read_checkpoint(folder, "state", self.setup.device)
        self._weights, self._epoch = facts["weights"], facts["epoch"]
        self._best_epoch = facts["best_epoch"]

    def _search(
        self, is_last: bool
    ) -> Generator[Progress, None, tuple[list[float], dict[str, float]]]:
        best = self._weights
        valid = yield from self._validate(best, 0.0)
        if self._config.weights:
            return best, valid
        count, step = len(best), 3 ** (2 ** (1 - self._epoch))
        # A weight of zero could never grow again, so members are only dropped at the end.
        factors = [step, 1 / step, *([0.0] if is_last else [])]
        for index in range(count):
            start = best
            for factor in factors:
                trial = [w * factor if i == index else w for i, w in enumerate(start)]
                if any(trial):
                    trial = [weight / sum(trial) for weight in trial]
                    found = yield from self._validate(trial, index / count)
                    if found["mrr"] > valid["mrr"]:
                        best, valid = trial, found
        return best, valid

    def _validate(
        self, weights: list[float], fraction: float
    ) -> Generator[Progress, None, dict[str, float]]:
        for _ in self._validation.run(self._blend(weights).cross_fitted()):
            yield Progress(self._epoch, fraction)
        return summarise(self._validation.ranks[0])

    def _equal_voices(self) -> list[float]:
        """Weights that give each member's scores the same spread."""
        probes = torch.from_numpy(self.setup.graph.valid[:32]).to(self.setup.device)
        spreads = [m.ranker.scores(probes[:, 0], probes[:, 1]).std(1).mean() for m in self._members]
        inverses = [1 / max(float(spread), 1e-12) for spread in spreads]
        return [inverse / sum(inverses) for inverse in inverses]

    def _blend(self, weights: list[float]) -> Blend:
        return Blend(self._members, weights)
