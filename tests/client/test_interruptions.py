"""Commands as processes of their own, in a terminal."""

import os
import pty
import re
import signal
import subprocess
import termios
import threading
from contextlib import suppress

import pytest

from tests.support.processes import until
from tests.support.service import KGMODELS

ENDLESS = ["ring", "-m", "complex", "dim=8", "epochs=1000000", "patience=0"]


class Terminal:
    def __init__(self, service, *words):
        screen, line = pty.openpty()
        termios.tcsetwinsize(line, (40, 160))
        environment = service.environment | {"KGMODELS_URL": service.url}
        self.process = subprocess.Popen(
            [*KGMODELS, *words], stdout=line, stderr=line, env=environment
        )
        os.close(line)
        self._seen = b""
        threading.Thread(target=self._read, args=[screen], daemon=True).start()

    def shows(self, pattern):
        try:
            return until(lambda: re.search(pattern, self._seen.decode(errors="replace")), 90)
        except AssertionError:
            pytest.fail(f"No {pattern!r} in: {self._seen[-2000:]}")

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(60) == 130

    def _read(self, screen):
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
            while chunk := stream.read(4096):
                self._seen += chunk

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def test_train_outlasts_a_restart_and_ctrl_c_cancels_only_its_own_run(service, client, ring):
    with Terminal(service, "train", *ENDLESS) as train:
        run = int(train.shows(r"Run (\d+), training: .*best validation MRR 0\.\d+")[1])
        with Terminal(service, "wait", str(run)) as onlooker:
            onlooker.shows("training")
            onlooker.interrupt()
            onlooker.shows(f"Run {run} goes on")
        assert not client.runs.get(run).cancel_requested

        service.stop()
        train.shows("Waiting for it to come back")
        service.start()
        train.shows("(?s)come back.*epoch")
        train.interrupt()
        epoch = int(train.shows(rf"cancelled at epoch (\d+)\. `kgmodels resume {run}`")[1])
    stopped = client.runs.get(run)
    assert (stopped.status, stopped.epoch) == ("cancelled", epoch)


def test_ctrl_c_cancels_a_sweep(service, client, ring):
    with Terminal(service, "sweep", "ring", "-m", "complex", "--device", "cuda") as command:
        sweep = int(command.shows(r"Sweep (\d+) on ring@1\. Ctrl-C cancels it")[1])
        command.interrupt()
        command.shows(f"is cancelled. `kgmodels sweeps resume {sweep}`")
    assert client.sweeps.get(sweep).status == "cancelled"
    client.sweeps.delete(sweep, with_runs=True)
