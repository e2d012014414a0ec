"""`python -m kgmodels_worker.job DEVICE SCRATCH`: get ready, wait for one run, do it, exit."""

import faulthandler
import gc
import logging
import os
import shutil
import sys
import tempfile

from kgmodels_store.errors import StaleAttemptError
from kgmodels_store.settings import Settings
from kgmodels_worker.job.channel import Channel

log = logging.getLogger("kgmodels.job")


def main(channel: Channel, device: str) -> int:
    gc.disable()  # The imports make many objects and no garbage.
    # Imported only now, so that nothing a library prints can end up among the reports.
    from kgmodels_worker.job.attempt import Attempt
    from kgmodels_worker.job.diagnosis import diagnose, find_device

    gc.freeze()
    gc.enable()
    try:
        ready = find_device(device)
        attempt = Attempt(Settings(), ready.device, channel)
        channel.send(ready)
        if order := channel.receive():
            attempt.run(order)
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
