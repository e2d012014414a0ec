"""Following work on the service until it ends, through restarts of the service."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Protocol, TypeVar

from kgmodels_client.connection import Connection
from kgmodels_client.errors import UnavailableError, WaitTimeoutError
from kgmodels_client.transport import single_tries

OUTAGE_SECONDS = 600
BAR = "{desc}: {percentage:3.0f}%|{bar:20}| {elapsed}<{remaining}{postfix}"

log = logging.getLogger("kgmodels_client")


class Work(Protocol):
    @property
    def progress(self) -> float: ...
    @property
    def ended(self) -> bool: ...


T = TypeVar("T")
W = TypeVar("W", bound=Work)


def polling(
    connection: Connection, look: Callable[[], T], timeout: float | None = None
) -> Iterator[T]:
    """What `look` returns, again and again, less often as time passes."""
    began = answered = time.monotonic()
    away, pause = False, 0.05
    while True:
        try:
            with single_tries():
                state = look()
        except UnavailableError:
            if not connection.has_answered or time.monotonic() - answered > OUTAGE_SECONDS:
                raise
            if not away:
                log.warning("The service does not answer. Waiting for it to come back.")
            away = True
        else:
            yield state
            answered, away = time.monotonic(), False
        if timeout is not None and time.monotonic() - began >= timeout:
            raise WaitTimeoutError(f"It has not ended within {timeout:g} s, and goes on.")
        time.sleep(pause)
        pause = min(1.2 * pause, 1.0)


def watch(
    connection: Connection, get: Callable[[T], W], reference: T, timeout: float | None
) -> Iterator[W]:
    for state in polling(connection, lambda: get(reference), timeout):
        yield state
        if state.ended:
            return


def last(states: Iterator[W], progress: bool, caption: Callable[[W], tuple[str, str]]) -> W:
    """The final state. In a terminal or a notebook, `progress` draws a bar on the way there."""
    first = next(states)
    states = chain([first], states)
    if first.ended or not progress or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        return deque(states, maxlen=1)[0]
    from tqdm.auto import tqdm

    with tqdm(total=1, initial=first.progress, bar_format=BAR, dynamic_ncols=True) as bar:
        for state in states:
            bar.n = state.progress
            bar.desc, remark = caption(state)
            bar.set_postfix_str(remark)
    return state
