"""The Celery worker. It takes jobs one at a time, and never imports torch."""

import logging
import os
import socket
import threading
import warnings
from contextlib import suppress

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_shutting_down
from sqlalchemy.exc import DBAPIError

from kgmodels.host import host_memory
from kgmodels_store import queue, upkeep
from kgmodels_store.jobs import workers
from kgmodels_store.jobs.broker import ANY_WORKER, GPU_WORKER, WAKE_TASK, Broker
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.periodic import repeating
from kgmodels_worker.process import Starter
from kgmodels_worker.supervisor import supervise

ROUND_SECONDS = 2

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, settings: Settings, name: str, device: str) -> None:
        self._settings = settings
        self._starter = Starter()
        self._spare = self._starter.start(device)
        self._database = Database(settings)
        with self._database.write() as session:
            workers.announce(session, name, device, settings.lease_seconds)
        self._broker = Broker(settings)
        self._shutdown = threading.Event()
        self._busy = threading.Lock()
        try:
            found = self._spare.wait_until_ready()
        except BaseException:
            self._sign_off(name)
            raise
        self._identity = workers.Identity(
            name=name,
            host=socket.gethostname(),
            pid=os.getpid(),
            memory_bytes=host_memory(),
            **found.model_dump(exclude={"kind"}),
        )

    def run(self) -> None:
        """Work until SIGTERM or SIGINT, then hand the current run back with its state saved."""
        celery = self._broker.celery

        @celery.task(name=WAKE_TASK, shared=False)
        def wake() -> None:
            self._work_off_queue()

        worker_shutting_down.connect(lambda **_: self._shutdown.set(), weak=False)
        setup_logging.connect(lambda **_: None, weak=False)  # Celery leaves logging as it is.
        # Its warning to root is about pickled messages, and only JSON is accepted.
        warnings.simplefilter("ignore", SecurityWarning)
        consumer = celery.Worker(
            hostname=f"kgmodels@{self._identity.name}",
            queues=[ANY_WORKER, GPU_WORKER] if self._identity.has_gpu else [ANY_WORKER],
            pool="threads",
            concurrency=1,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
            quiet=True,
        )
        lease_seconds = self._settings.lease_seconds
        self._round()
        log.info("Worker %s is ready, on %s.", self._identity.name, self._identity.device)
        if self._identity.device_note:
            log.warning("%s", self._identity.device_note)
        pause = min(ROUND_SECONDS, lease_seconds / 6)
        try:
            with (
                repeating(self._round, pause),
                repeating(self._take_unannounced_work, pause),
                upkeep.maintenance(self._database, lease_seconds),
            ):
                consumer.start()
        finally:
            self._shutdown.set()
            self._broker.close()
            with self._busy:
                self._sign_off(self._identity.name)

    def _sign_off(self, name: str) -> None:
        self._spare.close()
        self._starter.close()
        with suppress(DBAPIError), self._database.write() as session:
            workers.forget(session, name)

    def _work_off_queue(self) -> None:
        lease_seconds = self._settings.lease_seconds
        with self._busy:
            while not self._shutdown.is_set():
                if self._spare.exit_code() is not None:
                    self._replace_spare()
                elif lease := queue.claim(self._database, self._identity, lease_seconds):
                    supervise(lease, self._spare, self._settings, self._shutdown)
                elif self._spare.is_used:
                    self._replace_spare()  # An idle worker holds nothing of a past run.
                else:
                    return

    def _replace_spare(self) -> None:
        self._spare.close()
        self._spare = self._starter.start(self._identity.device)
        # Waiting leaves the next run to a worker that is ready, and a worker whose GPU has
        # failed takes no run at all.
        self._spare.wait_until_ready()

    def _take_unannounced_work(self) -> None:
        """A wake-up may be lost, and after an outage Celery may not listen again for long."""
        if queue.has_work(self._database, self._identity):
            self._work_off_queue()

    def _round(self) -> None:
        """Show a sign of life, and recover this worker's lost job."""
        me = self._identity
        with self._database.write() as session:
            workers.report(session, me, self._settings.lease_seconds)
        if self._busy.acquire(blocking=False):
            try:
                queue.reclaim(self._database, me.name)
            finally:
                self._busy.release()
