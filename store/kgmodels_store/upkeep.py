"""Maintenance that every API process and worker repeats, so that any one of them is enough."""

from collections.abc import Iterator
from contextlib import contextmanager

from kgmodels_store.queue import Reaper
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.database import Database
from kgmodels_store.storage.periodic import repeating


def free_space(database: Database) -> None:
    """After a deletion. Routine collection leaves its free pages for the next checkpoint."""
    artifacts.collect(database)
    database.release_space()


@contextmanager
def maintenance(database: Database, lease_seconds: float) -> Iterator[None]:
    with (
        repeating(Reaper(database).reap, lease_seconds / 4),
        repeating(lambda: artifacts.collect(database), lease_seconds),
    ):
        yield
