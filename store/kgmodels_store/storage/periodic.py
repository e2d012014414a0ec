import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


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
