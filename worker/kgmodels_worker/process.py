"""A job's process, as its supervisor sees it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

from kgmodels.errors import KgmodelsError
from kgmodels_store.processes import OWN_GROUP
from kgmodels_store.storage import scratch
from kgmodels_worker.forking import Fork, ForkServer
from kgmodels_worker.messages import REPORT, Done, Fault, Heartbeat, Order, Ready

UNSTORED_LINES = 10_000
KILLED = -9
"""The exit code after SIGKILL, a name that Windows lacks."""
# By default an OpenMP thread spins for milliseconds while it waits, which starves the very thread
# it waits for whenever the API or anything else holds a core. This much costs nothing when idle.
JOB_DEFAULTS = {"GOMP_SPINCOUNT": "20000"}


class Starter:
    """Starts a worker's job processes, each after the last has been closed."""

    # Windows cannot fork, and on macOS the system's own libraries do not survive it.
    forks = sys.platform == "linux"

    def __init__(self) -> None:
        self._server: ForkServer | None = None

    def start(self, device: str) -> "JobProcess":
        command = [sys.executable, "-P", "-m", "kgmodels_worker.job"]
        environment = JOB_DEFAULTS | os.environ | {"PYTHONIOENCODING": "utf-8"}
        if self.forks:
            if self._server is None or self._server.process.poll() is not None:
                self.close()
                self._server = ForkServer([*command, "--forks"], environment)
            return JobProcess(Fork(self._server, device))
        process = subprocess.Popen(
            [*command, device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=environment,
            **OWN_GROUP,
        )
        return JobProcess(process)

    def close(self) -> None:
        if self._server:
            self._server.close()


class JobProcess:
    """Started before there is a run for it, so that no run waits for PyTorch or the device."""

    def __init__(self, process: subprocess.Popen[str] | Fork) -> None:
        self._process = process
        self.output: deque[str] = deque(maxlen=UNSTORED_LINES)
        self.ready: Ready | None = None
        self.fault: Fault | None = None
        self.saving = False
        self.heard_at = time.monotonic()
        self.is_used = False
        self._is_done = False
        self._spoke, self._ended = threading.Event(), threading.Event()
        self._readers = [
            threading.Thread(target=self._read_reports, args=[self._process.stdout], daemon=True),
            threading.Thread(target=self._read_output, args=[self._process.stderr], daemon=True),
        ]
        for reader in self._readers:
            reader.start()

    def wait_until_ready(self) -> Ready:
        self._spoke.wait()
        if self.ready is None:
            self.close()
            reason = self.fault.reason if self.fault else "\n".join(self.output)
            raise KgmodelsError(f"This worker cannot train. {reason}")
        return self.ready

    def begin(self, order: Order) -> None:
        assert self._process.stdin
        self.heard_at = time.monotonic()
        self._ended.clear()
        self.is_used, self._is_done, self.saving = True, False, False
        with suppress(OSError):  # Its death is noticed, and explained, by its exit code.
            print(order.model_dump_json(), file=self._process.stdin, flush=True)

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    @property
    def can_go_on(self) -> bool:
        """Whether it has done its order, and will take another."""
        assert self._process.stdin
        return self._is_done and not self._process.stdin.closed

    def outcome(self, wait: float) -> int | None:
        """None while it works on its order. Then its exit code, or 0 if it is done and lives on."""
        ended = self._ended.wait(wait)
        return 0 if self._is_done else self.exit_code(wait if ended else 0)

    def exit_code(self, wait: float = 0) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(wait)
        return self._process.returncode

    def close(self) -> None:
        """Kill it if need be, read what it last wrote, and remove its files."""
        self._process.kill()
        self._process.wait()
        self.ask_to_stop()
        for reader in self._readers:
            reader.join(timeout=2)
        scratch.sweep(Path(tempfile.gettempdir()))

    def _read_reports(self, stream: IO[str]) -> None:
        with stream:
            for line in stream:
                if not line.endswith("\n"):  # Cut short by the job's death.
                    break
                self.heard_at = time.monotonic()
                match report := REPORT.validate_json(line):
                    case Ready():
                        self.ready = report
                        self._spoke.set()
                    case Heartbeat():
                        self.saving = report.saving
                    case Done():
                        self._is_done = True
                        self._ended.set()
                    case Fault():
                        self.fault = report
        self._spoke.set()
        self._ended.set()

    def _read_output(self, stream: IO[str]) -> None:
        with stream:
            for line in stream:
                self.output.append(line.rstrip())


def explain_exit(code: int) -> Fault:
    if code == KILLED:
        return Fault(
            failure="killed",
            reason="The job was killed, which the system does when memory runs out. "
            "Lower dim or batch_size, or free memory on the worker.",
        )
    how = (
        f"died of signal {-code} ({signal.strsignal(-code)})"
        if code < 0
        else f"exited with code {code}"
    )
    return Fault(failure="crashed", reason=f"The job {how}. The end of its log may say why.")
