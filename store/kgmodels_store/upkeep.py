"""Chores that every API process and worker repeats, so that any one of them is enough."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kgmodels_store import artifacts
from kgmodels_store.database import Database

log = logging.getLogger(__name__)


def free_space(database: Database) -> None:
    if artifacts.collect(database):
        database.release_space()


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
