"""Watch one attempt at one job, from its claim to the end of its process."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import DBAPIError

from kgmodels_store.errors import StaleAttemptError
from kgmodels_store.jobs.leases import Lease
from kgmodels_store.settings import Settings
from kgmodels_store.storage.periodic import repeating
from kgmodels_worker.messages import Fault, Order
from kgmodels_worker.process import JobProcess, explain_exit

POLL_SECONDS = 0.25
STOP_SECONDS = 5
"""How long a job that was asked to stop may stay silent before it is killed."""

log = logging.getLogger(__name__)


def supervise(
    lease: Lease[Any], job: JobProcess, settings: Settings, shutdown: threading.Event
) -> None:
    order = Order(kind=lease.kind, id=lease.id, attempt=lease.attempt)
    title = f"{order.kind.title()} {order.id}, attempt {order.attempt},"
    log.info("%s begins.", title)
    job.begin(order)

    def renew() -> None:
        with suppress(StaleAttemptError):
            lease.renew(settings.lease_seconds)

    with repeating(renew, settings.lease_seconds / 6):
        try:
            fault = _watch(lease, job, settings.hang_seconds, shutdown)
        finally:
            if not job.can_go_on:
                job.close()
        # Usually the job has ended the attempt itself. If the database is away, the worker
        # reclaims the run later.
        with suppress(DBAPIError, StaleAttemptError):
            _store_output(lease, job)
            if fault := job.fault or fault:
                lease.fail(fault.failure, fault.reason)
            else:
                lease.release()
    log.info("%s is over.", title)


def _watch(
    lease: Lease[Any], job: JobProcess, hang_seconds: float, shutdown: threading.Event
) -> Fault | None:
    """Return once the job has ended or must be killed: with a fault, unless it was stopped."""
    asked_at: float | None = None
    while (code := job.outcome(wait=POLL_SECONDS)) is None:
        stop = shutdown.is_set()
        with suppress(DBAPIError):  # The failing renewals log an outage.
            stop = stop or lease.should_stop()
            # A job that is saving may have just ended its attempt itself, and be about to say so.
            if stop and asked_at is None and not job.saving:
                job.ask_to_stop()
                asked_at = time.monotonic()
            _store_output(lease, job)
        now = time.monotonic()
        if now - job.heard_at > hang_seconds:
            return Fault(
                failure="hung",
                reason=f"The job hung: it made no progress for {hang_seconds:g} seconds. "
                "If one step really takes that long, raise KGMODELS_HANG_SECONDS.",
            )
        if asked_at and not job.saving and now - max(asked_at, job.heard_at) > STOP_SECONDS:
            return None
    return explain_exit(code) if code else None


def _store_output(lease: Lease[Any], job: JobProcess) -> None:
    if lines := list(job.output.copy()):
        lease.log(*lines)
        for _ in lines:
            job.output.popleft()
