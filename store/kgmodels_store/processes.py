"""What the service's processes need in order to start each other alike on every system."""

import os
import subprocess
from typing import IO, Any

OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
"""Options of `Popen` that keep Ctrl-C from a child, so that its parent can stop it in order."""


def take_stdin() -> IO[bytes]:
    """Standard input, for a thread to wait on. All other code finds it empty from here on.

    On Windows, while a thread waits on a pipe, so does whatever else touches that pipe: loading
    NumPy's libraries, or starting a child that would inherit it.
    """
    taken = os.dup(0)
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    return os.fdopen(taken, "rb")
