"""What the API keeps in memory between requests."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from anyio import CapacityLimiter, to_thread

from kgmodels_store import revision
from kgmodels_store.database import Database

T = TypeVar("T")
REMEMBERED_ANSWERS = 4096


class Loaded(Generic[T]):
    """Large immutable objects by id, the least recently used dropped past a size in bytes.

    Requests for one that is loading share that load and hold no thread while they wait.
    Only the event loop touches this, so it needs no lock.
    """

    def __init__(self, load: Callable[[int], T], size: Callable[[T], int], limit: int) -> None:
        self._load, self._size, self._limit = load, size, limit
        self._ready: OrderedDict[int, tuple[T, int]] = OrderedDict()
        self._loading: dict[int, asyncio.Task[T]] = {}
        self._loaders = CapacityLimiter(2)
        self.nbytes = 0

    async def get(self, key: int) -> T:
        if key in self._ready:
            self._ready.move_to_end(key)
            return self._ready[key][0]
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._admit(key))
        return await asyncio.shield(self._loading[key])

    async def _admit(self, key: int) -> T:
        try:
            value = await to_thread.run_sync(self._load, key, limiter=self._loaders)
            size = await to_thread.run_sync(self._size, value)
        finally:
            del self._loading[key]
        self._ready[key] = (value, size)
        self.nbytes += size
        while self.nbytes > self._limit and len(self._ready) > 1:
            self.nbytes -= self._ready.popitem(last=False)[1][1]
        return value


class Answers:
    """Results of store queries, forgotten as soon as any process advances the revision."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: tuple[int, dict[Hashable, Any]] = (-1, {})

    def get(self, query: Callable[..., T], *arguments: Hashable) -> T:
        # The revision is read before the answer, so an answer is never older than its label.
        now = revision.current(self._database)
        then, answers = self._known
        if then != now or len(answers) >= REMEMBERED_ANSWERS:
            answers = {}
            self._known = (now, answers)
        key = (query, arguments)
        if key not in answers:
            with self._database.read() as session:
                answers[key] = query(session, *arguments)
        answer: T = answers[key]
        return answer
