"""Getting ready, and then doing what the supervisor orders."""

import psutil
from sqlalchemy.orm import configure_mappers

from kgmodels.catalogue import catalogue
from kgmodels.environment import library_versions
from kgmodels_store.database import Database
from kgmodels_store.discoveries import DiscoveryLease
from kgmodels_store.leases import Lease
from kgmodels_store.settings import GIB, Settings
from kgmodels_worker.job.attempt import Attempt
from kgmodels_worker.job.channel import Channel
from kgmodels_worker.job.discovering import discover
from kgmodels_worker.job.machine import claim_device, release_memory
from kgmodels_worker.messages import Done

MOST_LEFTOVER_BYTES = GIB
"""A process that has grown by more than this exits after all, to give the memory back."""


def take_orders(channel: Channel, wanted_device: str) -> None:
    """Only a sweep's trial is followed by another order: starting takes as long as a short one."""
    ready, settings = claim_device(wanted_device), Settings()
    database, versions = Database(settings), library_versions()
    catalogue()  # These two would otherwise take their time once a run is waiting.
    configure_mappers()
    channel.send(ready)
    most_bytes = psutil.Process().memory_info().rss + MOST_LEFTOVER_BYTES
    for order in channel.orders():
        if order.kind == "discovery":
            discover(DiscoveryLease(database, order.id, order.attempt), ready.device, channel)
            return
        lease = Lease(database, order.id, order.attempt)
        attempt = Attempt(lease, channel, ready.device, versions, settings.checkpoint_seconds)
        attempt.run()
        if not attempt.is_trial or release_memory() > most_bytes:
            return
        channel.send(Done())
