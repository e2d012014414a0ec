import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=400, pause=0.05):
    """The first true value of `condition()`. The time allowed is generous: it only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


class Program:
    """A process that a test may stop, kill and start again. Its output goes to one log file."""

    preloaded = None
    """A quicker way to start some commands. Tests set it, and benchmarks do not."""

    def __init__(self, command, log: Path, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options
        self.process = None
        self._strays = []

    def start(self):
        with self.log.open("ab") as log:
            if self.preloaded and self.preloaded.can_start(self.command, self.options):
                self.process = self.preloaded.start(self.command, self.log, **self.options)
            else:
                self.process = psutil.Popen(
                    self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
                )
        return self

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def descendants(self):
        return self.process.children(recursive=True) if self.running else []

    def signal(self, number):
        """Send a signal to this process alone, wait for its end, and return its exit code."""
        self._strays += self.descendants()
        self.process.send_signal(number)
        return self.process.wait(60)

    def kill_all(self):
        """As a power cut would: this process and everything it has started."""
        victims = [self.process, *self.descendants()] if self.running else []
        for victim in [*victims, *self._strays]:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        self._strays = []
        if victims:
            self.process.wait(60)
