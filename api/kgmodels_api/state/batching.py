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
class _Queue(Generic[Item, Result]):
    work: Work[Item, Result]
    most: int
    waiting: deque[tuple[Item, asyncio.Future[Result]]] = field(default_factory=deque)
    running: int = 0
    unanswered: int = 0
    peak: int = 0
    """The most unanswered since just before the last batch ended. Most of them soon ask again."""


class Batcher(Generic[Item, Result]):
    """No request waits for company: a batch is whatever came while the last one was worked on.

    Only the event loop touches this, so it needs no lock.
    """

    def __init__(self, cores: int = os.cpu_count() or 1) -> None:
        self._cores = cores
        self._queues: dict[Hashable, _Queue[Item, Result]] = {}
        self._threads = ThreadPoolExecutor(MOST_THREADS, "batch")

    async def ask(self, key: Hashable, work: Work[Item, Result], item: Item, most: int) -> Result:
        """Equal keys promise equal `work`, which gets at most `most` items at a time."""
        if key not in self._queues:
            self._queues[key] = _Queue(work, most)
        queue = self._queues[key]
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        queue.waiting.append((item, result))
        queue.unanswered += 1
        queue.peak = max(queue.peak, queue.unanswered)
        self._start(key)
        return await result

    def _start(self, key: Hashable) -> None:
        queue = self._queues[key]
        # Equal shares leave no remainder that waits while a core is idle.
        share = min(max(queue.peak // self._cores, WORTH_ANOTHER_THREAD), queue.most)
        if len(queue.waiting) < (share if queue.running else 1) or queue.running == self._cores:
            return
        batch = [queue.waiting.popleft() for _ in range(min(len(queue.waiting), share))]
        queue.running += 1

        def finish(done: asyncio.Future[Sequence[Result | Exception]]) -> None:
            queue.running -= 1
            queue.peak, queue.unanswered = queue.unanswered, queue.unanswered - len(batch)
            for place, (_, result) in enumerate(batch):
                if result.cancelled():
                    continue
                outcome = done.exception() or done.result()[place]
                if isinstance(outcome, BaseException):
                    result.set_exception(outcome)
                else:
                    result.set_result(outcome)
            if queue.waiting:
                self._start(key)
            elif not queue.running:
                del self._queues[key]

        items, loop = [item for item, _ in batch], asyncio.get_running_loop()
        loop.run_in_executor(self._threads, queue.work, items).add_done_callback(finish)
