"""`python -m kgmodels_worker.job DEVICE`: get ready, wait for a run, do it, exit.

With `--forks SOCKET` in place of the device, it is the server from which such jobs are forked.
"""

import faulthandler
import gc
import importlib
import logging
import os
import sys

from kgmodels.host import tune_allocator
from kgmodels_store.errors import StaleAttemptError
from kgmodels_worker.forking import serve_forks
from kgmodels_worker.job.channel import Channel

# Beside the job's own code, what most jobs would import on their way: a second's work in all.
SHARED_IMPORTS = (
    "kgmodels_worker.job.orders",
    "numba",
    "torch.fx.experimental.symbolic_shapes",
)

log = logging.getLogger("kgmodels.job")


def import_for_forks() -> None:
    """Not plug-ins, which could touch the GPU as they load."""
    gc.disable()
    for name in SHARED_IMPORTS:
        importlib.import_module(name)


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
    faulthandler.enable()
    tune_allocator()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kgmodels").setLevel(logging.INFO)
    wanted_device = sys.argv[1]
    if wanted_device == "--forks":
        wanted_device = serve_forks(int(sys.argv[2]), import_for_forks)
    code = main(Channel(), wanted_device)
    # Everything is committed, and unloading PyTorch would keep the next run waiting.
    os._exit(code)
