"""One attempt at a run: take up its state, train, evaluate, finish, store the result."""

import json
import time
from functools import partial
from pathlib import Path

from kgmodels.catalogue import read_config
from kgmodels.config import RunConfig
from kgmodels.errors import DivergedError
from kgmodels.model import TrainedModel
from kgmodels.sweeps.pruning import share_kept
from kgmodels.training import EpochReport, Training, start_training
from kgmodels.training.refitting import completed, finish
from kgmodels_store.datasets import datasets
from kgmodels_store.datasets.cache import DatasetCache
from kgmodels_store.runs import results, runs
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.sweeps import trials
from kgmodels_worker.job.channel import Channel, Stopped
from kgmodels_worker.job.recorder import Recorder

CLOCK_FILE = "clock.json"
TRAINING_PER_SAVE = 25
"""Training goes on this many times as long as the last save took, so saving costs under 4%."""


class Pruned(Exception):
    """The run was a sweep's trial, and has been ended for lagging."""


class Attempt:
    def __init__(
        self,
        lease: RunLease,
        channel: Channel,
        device: str,
        versions: dict[str, str],
        checkpoint_seconds: float,
    ) -> None:
        self._lease, self._channel, self._device = lease, channel, device
        self._versions, self._checkpoint_seconds = versions, checkpoint_seconds
        self._recorder = Recorder(lease, channel)
        self._seconds = 0.0
        self.is_trial = self._prunable = False

    def run(self) -> None:
        try:
            training, config = self._recorder.with_retries(self._prepare)
            try:
                self._train(training, config)
                self._conclude(training, config)
            except Stopped:
                self._save(training)
                raise
        except Pruned:
            pass
        except (Stopped, DivergedError):
            self._recorder.flush()  # The last epochs and lines of the log show how it came about.
            raise

    def _prepare(self) -> tuple[Training, RunConfig]:
        database = self._lease.database
        with database.read() as session:
            run = runs.get(session, self._lease.id)
        self.is_trial, self._prunable = run.sweep_id is not None, run.prunable
        config = read_config(run.model, run.config)
        training = start_training(
            datasets.load_graph(database, run.dataset_id),
            run.model,
            config,
            device="cpu" if run.device == "cpu" else self._device,
            members=[results.load_model(database, member) for member in config.needed_runs()],
            cache=DatasetCache(database, self._lease, run.dataset_id),
            start_from=results.load_model(database, run.start_from) if run.start_from else None,
        )
        for source in filter(None, (run.id, run.extends)):
            with artifacts.unpacked(database, Slot("state", run_id=source)) as folder:
                if folder:
                    # A succeeded run's state leaves out what its model holds.
                    beside = None if source == run.id else results.load_model(database, source)
                    training.load_state(folder, beside)
                    self._seconds = json.loads((folder / CLOCK_FILE).read_text())["seconds"]
                    self._recorder.say(f"Going on from the saved state of run {source}.")
                    break
        return training, config

    def _train(self, training: Training, config: RunConfig) -> None:
        epochs = config.epochs
        size = f" {training.parameter_count:,} parameters" if training.parameter_count else ""
        self._recorder.say(f"Training{size} on {training.device_name}.")
        self._recorder.flush(
            phase="training",
            device_name=training.device_name,
            parameter_count=training.parameter_count or None,
            versions=self._versions,
        )
        since = time.monotonic()
        save_at = since + self._checkpoint_seconds
        for event in training.run():
            now = time.monotonic()
            self._seconds += now - since
            if isinstance(event, EpochReport):
                self._note_epoch(event, epochs, training.best_epoch)
                if self._prunable and event.valid and (kept := share_kept(event.epoch, config)):
                    self._prune_if_lagging(event.epoch, kept)
            else:
                progress = min(1.0, (event.epoch - 1 + event.fraction) / epochs)
                self._recorder.note(
                    phase=event.stage,
                    epoch=event.epoch - 1,
                    progress=event.fraction if event.stage == "encoding" else progress,
                    training_seconds=self._seconds,
                )
            self._channel.check_stop()
            if now >= save_at:
                pause = TRAINING_PER_SAVE * self._save(training)
                save_at = time.monotonic() + max(pause, self._checkpoint_seconds)
            since = time.monotonic()
        self._seconds += time.monotonic() - since

    def _note_epoch(self, report: EpochReport, epochs: int, best_epoch: int) -> None:
        progress = min(1.0, report.epoch / epochs)
        if report.valid:
            figures = f"loss {report.loss:.4f}, validation MRR {report.valid['mrr']:.4f}"
            self._recorder.say(f"Epoch {report.epoch}: {figures}.")
        self._recorder.note(report, epoch=report.epoch, progress=progress, best_epoch=best_epoch)

    def _prune_if_lagging(self, epoch: int, kept: float) -> None:
        self._recorder.flush(training_seconds=self._seconds)
        self._channel.heartbeat(saving=True)
        if self._recorder.with_retries(lambda: trials.prune_if_lagging(self._lease, epoch, kept)):
            raise Pruned

    def _save(self, training: Training) -> float:
        self._recorder.note(training_seconds=self._seconds)
        return self._recorder.save_state(partial(self._write_state, training, None))

    def _write_state(self, training: Training, beside: TrainedModel | None, folder: Path) -> None:
        training.save_state(folder, beside)
        (folder / CLOCK_FILE).write_text(json.dumps({"seconds": self._seconds}))

    def _conclude(self, training: Training, config: RunConfig) -> None:
        self._recorder.flush(
            phase="evaluating",
            best_epoch=training.best_epoch,
            training_seconds=self._seconds,
            parameter_count=training.parameter_count or None,  # Rules know theirs only now.
        )
        model = training.result()
        evaluations = {}
        for split in ("valid", "test"):
            if len(model.dataset.triples(split)):
                evaluations[split] = evaluation = model.evaluate(split, self._channel.check_stop)
                mrr = evaluation.metrics["filtered"]["both"]["mrr"]
                self._recorder.say(f"Filtered {split} MRR {mrr:.4f}.")
        if config.confidence or config.refit or (config.refit is None and model.graph.drawn):
            if self.is_trial:  # A sweep finishes only its best run, when it ends.
                self._recorder.note(refit_deferred=True)
            else:
                model = self._finish(training, config, model)
        classified = model.classify(self._channel.check_stop) if model.graph.has_negatives else None
        save_state = partial(self._write_state, training, model)
        self._recorder.succeed(model, evaluations, save_state, classified)

    def _finish(self, training: Training, config: RunConfig, model: TrainedModel) -> TrainedModel:
        # A job that is asked to stop while Numba compiles is killed before it can save.
        self._save(training)
        self._recorder.flush(phase="finishing", refit_deferred=False)
        began = time.monotonic() - self._seconds

        def on_step() -> None:
            self._seconds = time.monotonic() - began
            self._recorder.note(training_seconds=self._seconds)
            self._channel.check_stop()

        steps = finish(model, training.setup.device, config.refit, config.confidence)
        finished = completed(steps, on_step)
        on_step()
        return finished
