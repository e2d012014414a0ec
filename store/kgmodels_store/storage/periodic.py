import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def repeating(task: Callable[[], object], seconds: float) -> Iterator[None]:
    """Do `task` in the background every `seconds`, through any outage, until the block ends."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            try:
                task()
            except Exception as error:
                log.warning("A periodic task failed and will be tried again: %s", error)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(timeout=5)
