"""The workers that `kgmodels serve` starts, restarts and stops."""

import hashlib
import logging
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context

import torch
from filelock import FileLock, Timeout

from kgmodels.environment import find_device, gpu_fault, visible_gpus
from kgmodels.errors import KgmodelsError
from kgmodels_store.processes import OWN_GROUP
from kgmodels_store.settings import Settings
from kgmodels_store.storage.periodic import repeating

RESTART_SECONDS = 1

log = logging.getLogger(__name__)


@contextmanager
def local_workers(settings: Settings, size: int | None, device: str) -> Iterator[None]:
    if size == 0:
        yield
        return
    devices = _devices(device)
    size = size or len(devices)
    # The names are the same at every start, so each worker recovers its predecessor's run at once.
    family = f"{socket.gethostname()}-{hashlib.sha256(bytes(settings.home)).hexdigest()[:6]}"
    environment = dict(os.environ)
    if size > 1:
        environment.setdefault("OMP_NUM_THREADS", str(max(torch.get_num_threads() // size, 1)))

    def start(number: int) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "kgmodels_cli", "worker", "--stop-with-stdin"]
        command += ["--device", devices[number % len(devices)], "--name", f"{family}-{number}"]
        # The pipe closes however this process ends, and the worker then stops in good order.
        return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, **OWN_GROUP)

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
                assert worker.stdin
                worker.stdin.close()
            for worker in workers:
                worker.wait()


def _devices(wanted: str) -> list[str]:
    """One for each worker. A device that cannot work is refused here, not at every restart."""
    gpus = visible_gpus()
    if wanted == "cpu" or (wanted == "auto" and len(gpus) <= 1):
        return [wanted]
    # In a process of its own, since whoever touches a GPU holds memory on it until it exits.
    with ProcessPoolExecutor(1, get_context("spawn")) as probe:
        probe.submit(find_device, wanted).result()
        if wanted in gpus:
            return [wanted]
        faults = dict(zip(gpus, probe.map(gpu_fault, gpus), strict=True))
    for fault in filter(None, faults.values()):
        log.warning("%s", fault)
    return [gpu for gpu in gpus if not faults[gpu]] or ["auto"]
