"""What the API keeps in memory between requests."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from anyio import CapacityLimiter, from_thread, to_thread

from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
REMEMBERED_ANSWERS = 4096


@dataclass(frozen=True)
class _Entry(Generic[T]):
    value: T
    size: int
    version: int


class Loaded(Generic[K, T]):
    """Large immutable objects by id, the least recently used dropped past a size in bytes.

    Requests for one that is loading share that load.
    Only the event loop touches this, so it needs no lock.
    """

    def __init__(self, load: Callable[[K], T], size: Callable[[T], int], limit: int) -> None:
        self._load, self._size, self._limit = load, size, limit
        self._ready: OrderedDict[K, _Entry[T]] = OrderedDict()
        self._loading: dict[tuple[K, int], asyncio.Task[T]] = {}
        self._loaders = CapacityLimiter(2)
        self.nbytes = 0

    async def get(self, key: K, version: int = 0) -> T:
        """Never one that was replaced before `version`, which the caller has read in the store."""
        if (entry := self._ready.get(key)) and entry.version >= version:
            self._ready.move_to_end(key)
            return entry.value
        if (key, version) not in self._loading:
            self._loading[key, version] = asyncio.create_task(self._admit(key, version))
        return await asyncio.shield(self._loading[key, version])

    def get_from_thread(self, key: K, version: int = 0) -> T:
        """For a route that is not `async`."""
        return from_thread.run(self.get, key, version)

    def held(self, key: K) -> T | None:
        """Whichever version is here, for a load to go on from. Any thread may ask."""
        entry = self._ready.get(key)
        return entry.value if entry else None

    async def _admit(self, key: K, version: int) -> T:
        try:
            # Not among the routes' threads, which could all be waiting for this very load.
            value = await to_thread.run_sync(self._load, key, limiter=self._loaders)
            size = await to_thread.run_sync(self._size, value, limiter=self._loaders)
        finally:
            del self._loading[key, version]
        entry = _Entry(value, size, version)
        if other := self._ready.pop(key, None):
            self.nbytes -= other.size
            entry = other if other.version > version else entry
        self._ready[key] = entry
        self.nbytes += entry.size
        while self.nbytes > self._limit and len(self._ready) > 1:
            self.nbytes -= self._ready.popitem(last=False)[1].size
        return entry.value


class Answers:
    """Results of store queries, forgotten as soon as any process advances the revision.

    An answer reflects every change that was committed before it was asked for.
    Only the event loop touches this, so it needs no lock.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._revision = revision.Reading()
        self._reading: asyncio.Task[None] | None = None
        self._known: dict[Hashable, Any] = {}

    async def get(self, query: Callable[..., T], *arguments: Hashable) -> T:
        asked_at = time.monotonic()
        while not self._revision.covers(asked_at):
            self._reading = self._reading or asyncio.create_task(self._read_revision())
            await asyncio.shield(self._reading)
        if len(self._known) >= REMEMBERED_ANSWERS:
            self._known = {}
        # If the revision moves during the query, its answer goes into a dictionary now forgotten.
        known, key = self._known, (query, arguments)
        if key not in known:
            known[key] = await to_thread.run_sync(self._run, query, arguments)
        answer: T = known[key]
        return answer

    async def _read_revision(self) -> None:
        try:
            # Not among the routes' threads, which slow uploads could all be holding.
            reading = await asyncio.to_thread(revision.read, self._database)
        finally:
            self._reading = None
        if reading.number != self._revision.number:
            self._known = {}
        self._revision = reading

    def _run(self, query: Callable[..., T], arguments: tuple[Hashable, ...]) -> T:
        with self._database.read() as session:
            return query(session, *arguments)
