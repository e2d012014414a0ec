import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue

from kgmodels_store.processes import take_stdin
from kgmodels_worker.messages import Heartbeat, Order, Report

HEARTBEAT_SECONDS = 0.2


class Stopped(Exception):
    """The supervisor has asked for a stop, or is gone."""


class Channel:
    """The job's end of the pipes to its supervisor, which may die at any time."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._input = take_stdin()
        self._reports = os.dup(1)
        os.dup2(2, 1)  # From here on, whatever is printed goes to the run's log.
        sys.stdout = sys.stderr
        self._sent_at = 0.0
        self._saving = False
        self._lines: SimpleQueue[str] = SimpleQueue()

    def orders(self) -> Iterator[Order]:
        """Until the supervisor asks for a stop."""
        # A service manager may signal every process of the service at once.
        signal.signal(signal.SIGTERM, lambda *_: self._close())
        threading.Thread(target=self._listen, daemon=True).start()
        return map(Order.model_validate_json, iter(self._lines.get, ""))

    def send(self, report: Report) -> None:
        with suppress(OSError):  # A broken pipe, which Windows reports as an invalid argument.
            os.write(self._reports, f"{report.model_dump_json()}\n".encode())

    def heartbeat(self, *, saving: bool = False) -> None:
        if saving != self._saving or time.monotonic() - self._sent_at > HEARTBEAT_SECONDS:
            self._sent_at, self._saving = time.monotonic(), saving
            self.send(Heartbeat(saving=saving))

    def check_stop(self, _progress: float = 0) -> None:
        """For work that can be dropped at this point."""
        self.heartbeat()
        if self.stop.is_set():
            raise Stopped

    def _listen(self) -> None:
        for line in self._input:
            self._lines.put(line.decode())
        self._close()

    def _close(self) -> None:
        self.stop.set()
        self._lines.put("")
