"""Everything a job writes, each write under its lease and able to wait out an outage."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    sleep_using_event,
    wait_exponential,
)

from kgmodels.evaluation import Evaluation
from kgmodels.evaluation.classification import Classification
from kgmodels.graph import Split
from kgmodels.model import TrainedModel
from kgmodels.training import EpochReport
from kgmodels_store.runs import curves, logs, results
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Draft, Slot
from kgmodels_worker.job.channel import Channel
from kgmodels_worker.job.diagnosis import is_outage

T = TypeVar("T")
WORK_PER_FLUSH = 100
"""Progress is written as often as costs 1% of the time, whatever the disk or the network."""
LONGEST_SILENCE_SECONDS = 3
LONGEST_PAUSE_SECONDS = 30
RETRY_SECONDS = 3600

log = logging.getLogger("kgmodels.job")


class Recorder:
    def __init__(self, lease: RunLease, channel: Channel) -> None:
        self._lease, self._channel = lease, channel
        self._fields: dict[str, Any] = {}
        self._epochs: list[dict[str, Any]] = []
        self._lines: list[str] = []
        self._started = self._flush_at = time.monotonic()

    def say(self, line: str) -> None:
        """Add to the log. Unlike what is printed, this stays in order with the run's status."""
        self._lines.append(line)

    def note(self, report: EpochReport | None = None, **fields: Any) -> None:
        """Record an epoch and columns of the run, soon: a small graph does hundreds a second."""
        self._fields |= fields
        if report:
            self._epochs.append(asdict(report))
        self._channel.heartbeat()
        if time.monotonic() >= self._flush_at:
            self.flush()

    def flush(self, **fields: Any) -> None:
        def write() -> None:
            with self._lease.database.write() as session:
                run = self._lease.hold(session)
                for name, value in (self._fields | fields).items():
                    setattr(run, name, value)
                curves.record(session, run.id, self._epochs)
                logs.append(session, run.id, *self._lines)

        began = time.monotonic()
        self.with_retries(write)
        self._fields, self._epochs, self._lines = {}, [], []
        now = time.monotonic()
        age = now - self._started  # The first steps are shown at once.
        self._flush_at = now + min(WORK_PER_FLUSH * (now - began), age, LONGEST_SILENCE_SECONDS)

    def save_state(self, save: Callable[[Path], None]) -> float:
        """Store a resume state, and return its cost in seconds, leaving out any outage."""

        def publish(draft: Draft) -> None:
            with self._lease.write() as session:
                artifacts.publish(session, draft, Slot("state", run_id=self._lease.id))

        cost = self._store(publish, state=save)
        self.say(f"Saved the state in {cost:.2f} s.")
        self._channel.heartbeat()
        return cost

    def succeed(
        self,
        model: TrainedModel,
        evaluations: Mapping[str, Evaluation],
        save_state: Callable[[Path], None],
        classification: Mapping[Split, Classification] | None = None,
    ) -> None:
        """The last state, which an extension starts from, is published with the model."""

        def publish(weights: Draft, state: Draft) -> None:
            details = model.details()
            results.succeed(self._lease, weights, evaluations, details, state, classification)

        self.note(phase="saving")
        self._store(publish, model=model.save, state=save_state)

    def with_retries(self, work: Callable[[], T]) -> T:
        """Repeat `work` while the database is away or a disk full: memory holds what took long."""

        def before_sleep(state: RetryCallState) -> None:
            self._channel.heartbeat()
            if state.attempt_number == 1 and state.outcome:
                error = state.outcome.exception()
                log.warning("Waiting for this to pass: %s", getattr(error, "orig", error))

        stop = self._channel.stop
        return Retrying(
            retry=retry_if_exception(is_outage),
            stop=lambda state: stop.is_set() or state.idle_for > RETRY_SECONDS,
            wait=wait_exponential(0.25, min=1, max=LONGEST_PAUSE_SECONDS, exp_base=1.25),
            sleep=sleep_using_event(stop),
            before_sleep=before_sleep,
            reraise=True,
        )(work)

    def _store(self, publish: Callable[..., None], **savers: Callable[[Path], None]) -> float:
        def draft(name: str, save: Callable[[Path], None]) -> Draft:
            self._channel.heartbeat(saving=True)
            with TemporaryDirectory() as folder:
                save(Path(folder))
                return artifacts.write(self._lease.write, Path(folder), name, self._lease.id)

        def store() -> float:
            began = time.monotonic()
            publish(*(draft(name, save) for name, save in savers.items()))
            return time.monotonic() - began

        self._channel.heartbeat(saving=True)
        self.flush()  # A state does not report its epochs again, so they go in before it.
        return self.with_retries(store)
