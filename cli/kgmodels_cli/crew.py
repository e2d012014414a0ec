"""The workers that `kgmodels serve` starts, restarts and stops."""

import hashlib
import logging
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from filelock import FileLock, Timeout

from kgmodels.errors import KgmodelsError
from kgmodels_store.settings import Settings
from kgmodels_store.upkeep import repeating

RESTART_SECONDS = 1

log = logging.getLogger(__name__)


@contextmanager
def crew(settings: Settings, size: int | None) -> Iterator[None]:
    gpus = torch.cuda.device_count()
    size = max(gpus, 1) if size is None else size
    if size == 0:
        yield
        return
    # The names are the same at every start, so each worker recovers its predecessor's run at once.
    family = f"{socket.gethostname()}-{hashlib.sha256(bytes(settings.home)).hexdigest()[:6]}"
    environment = dict(os.environ)
    if size > 1:
        environment.setdefault("OMP_NUM_THREADS", str(max(torch.get_num_threads() // size, 1)))

    def start(number: int) -> subprocess.Popen[bytes]:
        device = f"cuda:{number % gpus}" if gpus else "cpu"
        command = [sys.executable, "-P", "-m", "kgmodels_cli", "worker", "--stop-with-stdin"]
        command += ["--device", device, "--name", f"{family}-{number}"]
        # The pipe closes however this process ends, and the worker then stops in good order.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, env=environment, start_new_session=True
        )

    def restart_dead() -> None:
        for number, worker in enumerate(workers):
            if worker.poll() is not None:
                log.warning(
                    "Worker %d exited with code %d; restarting it.", number, worker.returncode
                )
                workers[number] = start(number)

    try:
        lock = FileLock(settings.private_file("serve.lock")).acquire(timeout=0)
    except Timeout:
        raise KgmodelsError(
            f"Another `kgmodels serve` is using {settings.home}. Stop it, or choose another --home."
        ) from None
    with lock:
        workers = [start(number) for number in range(size)]
        try:
            with repeating(restart_dead, RESTART_SECONDS):
                yield
        finally:
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.wait()
