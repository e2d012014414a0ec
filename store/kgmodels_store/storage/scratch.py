"""A temporary folder for each process, which others remove if that process is killed.

A process holds a lock beside its folder for as long as it lives, and the system lets go of the lock
however it ends. So a folder whose lock is free belongs to nobody.
"""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from kgmodels_store.storage.periodic import repeating

PREFIX = "kgmodels-scratch-"
SWEEP_SECONDS = 60


@contextmanager
def own_folder() -> Iterator[None]:
    """Inside this block, whatever `tempfile` makes goes there."""
    root = Path(tempfile.gettempdir())
    folder = root / f"{PREFIX}{secrets.token_hex(4)}"

    def tend() -> None:
        for path in (folder, _lock_of(folder)):
            os.utime(path)  # Systems clear out temporary files that look old.
        sweep(root)

    with FileLock(_lock_of(folder), mode=0o600):
        folder.mkdir(mode=0o700)
        tempfile.tempdir = str(folder)
        try:
            tend()
            with repeating(tend, SWEEP_SECONDS):
                yield
        finally:
            tempfile.tempdir = str(root)
            _remove(folder)


def sweep(root: Path) -> None:
    for folder in filter(Path.is_dir, root.glob(f"{PREFIX}*")):
        # Its owner lives, which is a Timeout, or it is another user's.
        with suppress(OSError), FileLock(_lock_of(folder), timeout=0, mode=0o600):
            _remove(folder)


def _lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # Windows refuses while it is held, and then removes it on release.
        _lock_of(folder).unlink()
