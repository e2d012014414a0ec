"""`python -m kgmodels_worker.job DEVICE SCRATCH`: get ready, wait for a run, do it, exit.

After a sweep's trial it waits for another run instead, since starting takes as long as a short
trial does.
"""

import faulthandler
import gc
import logging
import os
import shutil
import sys
import tempfile

import psutil

from kgmodels_store.errors import StaleAttemptError
from kgmodels_store.settings import GIB, Settings
from kgmodels_worker.job.channel import Channel
from kgmodels_worker.messages import Done

MOST_LEFTOVER_BYTES = GIB
"""A process that has grown by more than this exits after all, to give the memory back."""

log = logging.getLogger("kgmodels.job")


def main(channel: Channel, device: str) -> int:
    gc.disable()  # The imports make many objects and no garbage.
    # Imported only now, so that nothing a library prints can end up among the reports.
    from kgmodels_worker.job.attempt import Attempt
    from kgmodels_worker.job.diagnosis import diagnose, find_device, free_memory

    gc.freeze()
    gc.enable()
    try:
        ready = find_device(device)
        attempt = Attempt(Settings(), ready.device, channel)
        channel.send(ready)
        most_bytes = psutil.Process().memory_info().rss + MOST_LEFTOVER_BYTES
        for order in channel.orders():
            attempt.run(order)
            if not attempt.is_trial or free_memory() > most_bytes:
                break
            channel.send(Done())
    except StaleAttemptError as error:
        log.info("%s", error)
    except Exception as error:
        channel.send(diagnose(error))
        return 1
    return 0


if __name__ == "__main__":
    _, wanted_device, tempfile.tempdir = sys.argv
    faulthandler.enable()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kgmodels").setLevel(logging.INFO)
    code = main(Channel(), wanted_device)
    shutil.rmtree(tempfile.gettempdir(), ignore_errors=True)  # The supervisor may be dead.
    # Everything is committed, and unloading PyTorch would keep the next run waiting.
    os._exit(code)
