"""`python -m kgmodels_worker.job DEVICE`: get ready, wait for a run, do it, exit."""

import faulthandler
import gc
import logging
import os
import sys

from kgmodels.host import tune_allocator
from kgmodels_store.errors import StaleAttemptError
from kgmodels_worker.job.channel import Channel

log = logging.getLogger("kgmodels.job")


def main(channel: Channel, device: str) -> int:
    gc.disable()  # The imports make many objects and no garbage.
    # Imported only now, so that nothing a library prints can end up among the reports.
    from kgmodels_store.storage import scratch
    from kgmodels_worker.job.diagnosis import diagnose
    from kgmodels_worker.job.orders import take_orders

    gc.freeze()
    gc.enable()
    try:
        with scratch.own_folder():
            take_orders(channel, device)
    except StaleAttemptError as error:
        log.info("%s", error)
    except Exception as error:
        channel.send(diagnose(error))
        return 1
    return 0


if __name__ == "__main__":
    _, wanted_device = sys.argv
    faulthandler.enable()
    tune_allocator()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kgmodels").setLevel(logging.INFO)
    code = main(Channel(), wanted_device)
    # Everything is committed, and unloading PyTorch would keep the next run waiting.
    os._exit(code)
