"""Requests that wait for the same work share one pass of it."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Work = Callable[[list[Item]], Sequence[Result | Exception]]
"""A result for each item, or the error that only its own request should get."""

MOST_THREADS = 40
# A smaller batch spends more on reading the model than it gains by not waiting.
WORTH_ANOTHER_THREAD = 6


@dataclass
class _Lane(Generic[Item, Result]):
    work: Work[Item, Result]
    most: int
    waiting: deque[tuple[Item, asyncio.Future[Result]]] = field(default_factory=deque)
    running: int = 0
    unanswered: int = 0
    crowd: int = 0
    """The most unanswered since just before the last batch ended. Most of them soon ask again."""


class Batcher(Generic[Item, Result]):
    """No request waits for company: a batch is whatever came while the last one was worked on.

    Only the event loop touches this, so it needs no lock.
    """

    def __init__(self, cores: int = os.cpu_count() or 1) -> None:
        self._cores = cores
        self._lanes: dict[Hashable, _Lane[Item, Result]] = {}
        self._threads = ThreadPoolExecutor(MOST_THREADS, "batch")

    async def ask(self, key: Hashable, work: Work[Item, Result], item: Item, most: int) -> Result:
        """Equal keys promise equal `work`, which gets at most `most` items at a time."""
        if key not in self._lanes:
            self._lanes[key] = _Lane(work, most)
        lane = self._lanes[key]
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        lane.waiting.append((item, result))
        lane.unanswered += 1
        lane.crowd = max(lane.crowd, lane.unanswered)
        self._start(key)
        return await result

    def _start(self, key: Hashable) -> None:
        lane = self._lanes[key]
        # Equal shares leave no remainder that waits while a core is idle.
        share = min(max(lane.crowd // self._cores, WORTH_ANOTHER_THREAD), lane.most)
        if len(lane.waiting) < (share if lane.running else 1) or lane.running == self._cores:
            return
        batch = [lane.waiting.popleft() for _ in range(min(len(lane.waiting), share))]
        lane.running += 1

        def finish(done: asyncio.Future[Sequence[Result | Exception]]) -> None:
            lane.running -= 1
            lane.crowd, lane.unanswered = lane.unanswered, lane.unanswered - len(batch)
            for place, (_, result) in enumerate(batch):
                if result.cancelled():
                    continue
                outcome = done.exception() or done.result()[place]
                if isinstance(outcome, BaseException):
                    result.set_exception(outcome)
                else:
                    result.set_result(outcome)
            if lane.waiting:
                self._start(key)
            elif not lane.running:
                del self._lanes[key]

        items, loop = [item for item, _ in batch], asyncio.get_running_loop()
        loop.run_in_executor(self._threads, lane.work, items).add_done_callback(finish)
