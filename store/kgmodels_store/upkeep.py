"""Chores that every API process and worker repeats, so that any one of them is enough."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kgmodels_store import artifacts
from kgmodels_store.database import Database
from kgmodels_store.queue import Reaper

log = logging.getLogger(__name__)


def free_space(database: Database) -> None:
    """After a deletion. Routine collection leaves its free pages for the next checkpoint."""
    artifacts.collect(database)
    database.release_space()


@contextmanager
def chores(database: Database, lease_seconds: float) -> Iterator[None]:
    with (
        repeating(Reaper(database).reap, lease_seconds / 4),
        repeating(lambda: artifacts.collect(database), lease_seconds),
    ):
        yield


@contextmanager
def repeating(chore: Callable[[], object], seconds: float) -> Iterator[None]:
    """Do `chore` in the background every `seconds`, through any outage, until the block ends."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            try:
                chore()
            except Exception as error:
                log.warning("A periodic chore failed and will be tried again: %s", error)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=5)
