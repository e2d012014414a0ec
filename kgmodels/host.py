"""The memory that this process may use. Importing this needs no PyTorch."""

import contextlib
import ctypes
import os
import platform
from collections.abc import Iterator
from pathlib import Path

import psutil

_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def host_memory() -> int:
    return min([psutil.virtual_memory().total, *container_limits()])


def container_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits of this process's control groups and their parents, versions 1 and 2."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, group = line.split(":", 2)
        if name := _LIMIT_FILES.get(controllers):
            # A container may see its own group at the top, under whatever path is listed.
            for level in (Path(group), *Path(group).parents):
                file = root / "sys/fs/cgroup" / controllers / level.relative_to("/") / name
                with contextlib.suppress(OSError, ValueError):  # No limit reads "max".
                    yield int(file.read_text())


def tune_allocator() -> None:
    """For a process of our own, before PyTorch's first tensor: fresh pages cost more than sums.

    PyTorch then uses huge pages, and glibc keeps the last 512 MiB that a step freed for the next.
    """
    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(mmap_threshold, 2**27)
        mallopt(trim_threshold, 2**29)
