import os
import signal
import sys
import threading
import time
from contextlib import suppress

from kgmodels_worker.messages import Order, Pulse, Report

PULSE_SECONDS = 0.2


class Channel:
    """The job's end of the pipes to its supervisor, which may die at any time."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self._reports = os.dup(1)
        os.dup2(2, 1)  # From here on, whatever is printed goes to the run's log.
        sys.stdout = sys.stderr
        self._pulsed_at = 0.0
        self._saving = False

    def receive(self) -> Order | None:
        line = sys.stdin.readline()
        # A service manager may signal every process of the service at once.
        signal.signal(signal.SIGTERM, lambda *_: self.stop.set())
        threading.Thread(target=self._await_close, daemon=True).start()
        return Order.model_validate_json(line) if line else None

    def send(self, report: Report) -> None:
        with suppress(BrokenPipeError):
            os.write(self._reports, f"{report.model_dump_json()}\n".encode())

    def pulse(self, *, saving: bool = False) -> None:
        if saving != self._saving or time.monotonic() - self._pulsed_at > PULSE_SECONDS:
            self._pulsed_at, self._saving = time.monotonic(), saving
            self.send(Pulse(saving=saving))

    def _await_close(self) -> None:
        os.read(0, 1)
        self.stop.set()
