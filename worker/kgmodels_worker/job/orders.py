"""Getting ready, and then doing what the supervisor orders."""

import gc
from collections.abc import Callable
from typing import Any

import psutil
import torch
from sqlalchemy.orm import configure_mappers

from kgmodels.catalogue import catalogue
from kgmodels.environment import find_device, library_versions, total_memory
from kgmodels_store.jobs.leases import Lease
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.runs.refits import RefitLease
from kgmodels_store.serving.discoveries import DiscoveryLease
from kgmodels_store.settings import GIB, Settings
from kgmodels_store.storage.database import Database
from kgmodels_worker.job.channel import Channel, Stopped
from kgmodels_worker.job.discovering import discover
from kgmodels_worker.job.finishing import refit
from kgmodels_worker.job.publication import kind_of_attempt
from kgmodels_worker.messages import Done, Ready

MOST_LEFTOVER_BYTES = GIB
"""A process that has grown by more than this exits after all, to give the memory back."""


def take_orders(channel: Channel, wanted_device: str) -> None:
    ready, settings = _get_ready(wanted_device), Settings()
    database, versions = Database(settings), library_versions()

    def train(lease: RunLease, device: str, channel: Channel) -> bool:
        kind = kind_of_attempt(lease, channel)
        attempt = kind(lease, channel, device, versions, settings.checkpoint_seconds)
        attempt.run()
        return attempt.is_trial  # Starting a process takes as long as a short trial.

    # The work for each kind of job. It returns whether this process should take another order.
    work: dict[type[Lease[Any]], Callable[[Any, str, Channel], bool]] = {
        RunLease: train,
        DiscoveryLease: discover,
        RefitLease: refit,
    }
    configure_mappers()  # It would otherwise take its time once a job is waiting.
    channel.send(ready)
    most_bytes = psutil.Process().memory_info().rss + MOST_LEFTOVER_BYTES
    for order in channel.orders():
        kind = next(kind for kind in work if kind.kind == order.kind)
        lease = kind(database, order.id, order.attempt)
        try:
            goes_on = work[kind](lease, ready.device, channel)
        except Stopped:
            lease.release()
            return
        if not goes_on or _release_memory() > most_bytes:
            return
        channel.send(Done())


def _get_ready(wanted: str) -> Ready:
    device, note = find_device(wanted)
    memory = total_memory(device) if device.type == "cuda" else None
    return Ready(
        device=str(device), device_note=note, gpu_memory_bytes=memory, models=[*catalogue()]
    )


def _release_memory() -> int:
    """Let go of what an ended run held, and return the bytes that the process still takes."""
    gc.collect()
    torch.cuda.empty_cache()
    return psutil.Process().memory_info().rss
