"""What a job has to work with, and the memory that it holds."""

import gc

import psutil
import torch

from kgmodels.catalogue import catalogue
from kgmodels.environment import find_device, total_memory
from kgmodels_worker.messages import Ready


def get_ready(wanted: str) -> Ready:
    device, note = find_device(wanted)
    memory = total_memory(device) if device.type == "cuda" else None
    return Ready(
        device=str(device), device_note=note, gpu_memory_bytes=memory, models=[*catalogue()]
    )


def release_memory() -> int:
    """Let go of what an ended run held, and return the bytes that the process still takes."""
    gc.collect()
    torch.cuda.empty_cache()
    return psutil.Process().memory_info().rss
