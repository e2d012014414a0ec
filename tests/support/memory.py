"""Resident memory, as Linux counts it."""

import ctypes
import gc
import re
from pathlib import Path


def peak_growth(work):
    """By how many bytes this process's resident memory rose at most, and what `work` returned."""

    def peak():
        return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Freed but resident memory would hide new allocations.
    Path("/proc/self/clear_refs").write_text("5")
    before, result = peak(), work()
    return peak() - before, result
