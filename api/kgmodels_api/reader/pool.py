"""Starting readers, and ending those that take too much memory or time.

Resident memory is watched from outside. A limit on address space would refuse small files too,
since Polars reserves far more than it uses, and only Linux enforces one.
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from kgmodels import errors
from kgmodels.errors import GraphError, TooLargeError
from kgmodels_api.reader.messages import REPLY, Failure, Order, Result
from kgmodels_store.processes import OWN_GROUP
from kgmodels_store.settings import MIB, Settings
from kgmodels_store.storage.periodic import repeating

MOST_AT_ONCE = 4
MOST_IDLE_BYTES = 400 * MIB
WATCH_SECONDS = 0.02
# The library words its remedies for Python.
SETTINGS = {
    "`max_bytes`": "KGMODELS_MAX_UPLOAD_BYTES",
    "`max_name_length`": "KGMODELS_MAX_NAME_LENGTH",
}
NO_MEMORY = "The server ran out of memory while reading these files. Send less, or give it more."


class Readers:
    """One is started ahead of time and used again, so that no small upload waits for imports."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._turns = threading.Semaphore(MOST_AT_ONCE)
        self._lock = threading.Lock()
        self._all: set[Reader] = set()
        self._idle = [self._start()]

    def read(self, order: Order) -> Result:
        with self._turns:
            reader = self._take()
            try:
                return reader.read(order)
            finally:
                self._give_back(reader)

    def close(self) -> None:
        with self._lock:
            while self._all:
                self._all.pop().close()

    def _start(self) -> "Reader":
        reader = Reader(self._settings)
        self._all.add(reader)
        return reader

    def _take(self) -> "Reader":
        with self._lock:
            while self._idle:
                if (reader := self._idle.pop()).is_reusable:
                    return reader
                self._discard(reader)
            return self._start()

    def _give_back(self, reader: "Reader") -> None:
        with self._lock:
            if reader.is_reusable:
                self._idle.append(reader)
            elif reader in self._all:  # Else the API is closing.
                self._discard(reader)
                self._idle = self._idle or [self._start()]

    def _discard(self, reader: "Reader") -> None:
        self._all.discard(reader)
        reader.close()


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._excess: str | None = None
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", "kgmodels_api.reader"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **OWN_GROUP,
        )

    @property
    def is_reusable(self) -> bool:
        """Only its end gives back all the memory that a large graph took."""
        is_alive = not self._excess and self._process.poll() is None
        return is_alive and self._memory() <= MOST_IDLE_BYTES

    def read(self, order: Order) -> Result:
        started, line = time.monotonic(), b""
        with repeating(lambda: self._watch(started), WATCH_SECONDS), suppress(OSError):
            self._process.stdin.write(order.model_dump_json().encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            raise self._explain_end()
        outcome = REPLY.validate_json(line)
        if isinstance(outcome, Failure):
            raise _as_error(outcome)
        return outcome

    def close(self) -> None:
        self._kill()
        with suppress(OSError), self._process:  # Closes its pipes, and waits.
            pass

    def _watch(self, started: float) -> None:
        most_bytes, most_seconds = self._settings.max_read_bytes, self._settings.max_read_seconds
        if self._memory() > most_bytes:
            self._excess = (
                f"Reading these files takes over {most_bytes:,} bytes of memory. "
                "Send less, or raise KGMODELS_MAX_READ_BYTES."
            )
        elif time.monotonic() - started > most_seconds:
            self._excess = (
                f"Reading these files takes over {most_seconds:g} s. "
                "Send less, or raise KGMODELS_MAX_READ_SECONDS."
            )
        if self._excess:
            self._kill()

    def _explain_end(self) -> GraphError:
        self._process.wait()
        if self._excess:
            return TooLargeError(self._excess)
        return GraphError(
            f"The parser ended with status {self._process.returncode} while reading these files. "
            "They are damaged or nested too deeply, or the server has too little memory for them."
        )

    def _memory(self) -> int:
        with suppress(psutil.NoSuchProcess):
            # On Windows, a virtual environment's python.exe runs the interpreter as its child.
            family = [self._process, *(self._process.children() if psutil.WINDOWS else ())]
            return sum(process.memory_info().rss for process in family)
        return 0

    def _kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()


def _as_error(failure: Failure) -> Exception:
    if failure.error == "MemoryError":
        return TooLargeError(NO_MEMORY)
    message = failure.message
    for argument, setting in SETTINGS.items():
        message = message.replace(argument, setting)
    error: Exception = getattr(errors, failure.error, RuntimeError)(message)
    return error
