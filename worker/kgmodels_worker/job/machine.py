"""The device that a job works on, and the memory that it holds."""

import gc

import psutil
import torch

from kgmodels.errors import ConfigError
from kgmodels_worker.messages import Ready


def find_device(wanted: str) -> Ready:
    gpus = torch.cuda.device_count()
    if wanted == "cpu" or (wanted == "auto" and not gpus):
        return Ready(device="cpu", gpu_memory_bytes=None)
    index = int(wanted.partition(":")[2] or 0)
    if index >= gpus:
        raise ConfigError(f"It was given {wanted}, but PyTorch sees {gpus} GPUs. Try --device cpu.")
    memory = torch.cuda.get_device_properties(index).total_memory
    return Ready(device=f"cuda:{index}", gpu_memory_bytes=memory)


def release_memory() -> int:
    """Let go of what an ended run held, and return the bytes that the process still takes."""
    gc.collect()
    torch.cuda.empty_cache()
    return psutil.Process().memory_info().rss
