"""HTTP clients that cost little, since they share the cores with the server that they measure.

Each sends its next request as soon as it has read the whole answer to its last.
"""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import perf_counter

import httptools
import numpy as np
import uvloop


@dataclass
class Load:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    statuses: Counter = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def percentile(self, percent: float) -> float:
        return float(np.percentile(self.latencies, percent))


class _Client(asyncio.Protocol):
    def __init__(self, paths: Iterator[str], deadline: float, load: Load) -> None:
        self.done = asyncio.get_running_loop().create_future()
        self._paths, self._deadline, self._load = paths, deadline, load
        self._parser, self._sent = httptools.HttpResponseParser(self), None

    def connection_made(self, transport) -> None:
        self._transport = transport
        self._send()

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_complete(self) -> None:
        self._load.latencies.append(perf_counter() - self._sent)
        self._load.statuses[self._parser.get_status_code()] += 1
        self._send()

    def connection_lost(self, _) -> None:
        if self._sent:
            self._load.statuses["dropped"] += 1
        self.done.set_result(None)

    def _send(self) -> None:
        path, self._sent = next(self._paths, None), perf_counter()
        if path is None or self._sent > self._deadline:
            self._sent = None
            self._transport.close()
        else:
            self._transport.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())


def drive(port: int, paths: Iterator[str], clients: int, seconds: float) -> Load:
    """Ask for `paths` until they or the time run out. Any answer but 200 ends the benchmark."""
    load, started = Load(), perf_counter()

    async def client() -> None:
        _, protocol = await asyncio.get_running_loop().create_connection(
            lambda: _Client(paths, started + seconds, load), "127.0.0.1", port
        )
        await protocol.done

    async def everyone() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    uvloop.run(everyone())
    load.seconds = perf_counter() - started
    if set(load.statuses) != {200}:
        raise SystemExit(f"Some requests failed: {dict(load.statuses)}")
    return load
