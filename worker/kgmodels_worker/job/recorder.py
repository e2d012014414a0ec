"""Everything a job writes, each write under its lease and able to wait out an outage."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from kgmodels_store import artifacts, curves, results
from kgmodels_store.artifacts import Slot
from kgmodels_store.leases import Lease
from sqlalchemy.exc import DBAPIError, OperationalError

from kgmodels.evaluation import Evaluation
from kgmodels.model import TrainedModel
from kgmodels.training import EpochReport
from kgmodels_worker.job.channel import Channel

T = TypeVar("T")
FLUSH_SECONDS = 0.5
RETRY_SECONDS = 1

log = logging.getLogger("kgmodels.job")


class Recorder:
    def __init__(self, lease: Lease, channel: Channel) -> None:
        self._lease, self._channel = lease, channel
        self._fields: dict[str, Any] = {}
        self._epochs: list[dict[str, Any]] = []
        self._flushed_at = 0.0

    def note(self, report: EpochReport | None = None, **fields: Any) -> None:
        """Record an epoch and columns of the run, soon: a small graph does hundreds a second."""
        self._fields |= fields
        if report:
            self._epochs.append(asdict(report))
        self._channel.pulse()
        if time.monotonic() - self._flushed_at > FLUSH_SECONDS:
            self.flush()

    def flush(self, **fields: Any) -> None:
        def write() -> None:
            with self._lease.database.write() as session:
                run = self._lease.hold(session)
                for name, value in (self._fields | fields).items():
                    setattr(run, name, value)
                curves.record(session, run.id, self._epochs)

        self.patiently(write)
        self._fields, self._epochs, self._flushed_at = {}, [], time.monotonic()

    def save_state(self, save: Callable[[Path], None]) -> None:
        def store() -> None:
            draft = artifacts.write(self._lease.write, Path(folder), "state", self._lease.run_id)
            with self._lease.write() as session:
                artifacts.publish(session, draft, Slot("state", run_id=self._lease.run_id))

        self._channel.pulse(saving=True)
        self.flush()  # A state does not report its epochs again, so they go in before it.
        with TemporaryDirectory() as folder:
            save(Path(folder))
            self.patiently(store)
        self._channel.pulse()

    def succeed(self, model: TrainedModel, evaluations: Mapping[str, Evaluation]) -> None:
        def store() -> None:
            draft = artifacts.write(self._lease.write, Path(folder), "model", self._lease.run_id)
            results.succeed(self._lease, draft, evaluations, model.ranker.details())

        self._channel.pulse(saving=True)
        self.flush(phase="saving")
        with TemporaryDirectory() as folder:
            model.save(Path(folder))
            self.patiently(store)

    def patiently(self, work: Callable[[], T]) -> T:
        """Repeat `work` while the database is away or full: what is in memory took long to make."""
        warned = False
        while True:
            try:
                return work()
            except DBAPIError as error:
                is_outage = isinstance(error, OperationalError) or error.connection_invalidated
                if not is_outage or self._channel.stop.is_set():
                    raise
                if not warned:
                    log.warning("Waiting for the database: %s", error.orig)
                    warned = True
            self._channel.pulse()
            self._channel.stop.wait(RETRY_SECONDS)
