"""The memory that this process may use. Importing this needs no PyTorch."""

import contextlib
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
