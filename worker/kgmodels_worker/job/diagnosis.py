"""What went wrong, in a person's words."""

import logging

from sqlalchemy.exc import DBAPIError, OperationalError

from kgmodels.errors import DivergedError, KgmodelsError
from kgmodels_store.errors import is_disk_full
from kgmodels_worker.messages import Fault

# PyTorch's CPU allocator raises a plain RuntimeError, known only by its text.
NO_MEMORY = ("can't allocate memory", "out of memory")

log = logging.getLogger("kgmodels.job")


def is_outage(error: BaseException) -> bool:
    """Whether the very same work may succeed later."""
    lost = isinstance(error, DBAPIError) and error.connection_invalidated
    return lost or isinstance(error, OperationalError) or is_disk_full(error)


def diagnose(error: Exception) -> Fault:
    text = str(error).encode(errors="replace").decode().replace("\0", "")
    if isinstance(error, KgmodelsError):
        return Fault(
            failure="diverged" if isinstance(error, DivergedError) else "refused", reason=text
        )
    log.error("The job failed.", exc_info=error)
    if isinstance(error, MemoryError) or any(sign in text for sign in NO_MEMORY):
        return Fault(
            failure="out_of_memory",
            reason="The job ran out of memory. Lower dim or batch_size, or free the device.",
        )
    if is_disk_full(error):
        return Fault(
            failure="disk_full",
            reason="A disk is full: the worker's temporary folder, or the database's. "
            "Free some space, then resume the run.",
        )
    first_line = text.partition("\n")[0][:500]
    return Fault(
        failure="crashed", reason=f"The job crashed with {type(error).__name__}: {first_line}"
    )
