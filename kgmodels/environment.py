"""The hardware and libraries that a run finds itself on."""

import contextlib
import ctypes
import platform
from importlib import metadata

import torch

from kgmodels.config import impossible
from kgmodels.host import host_memory

_RECORDED_PACKAGES = ("kgmodels", "torch", "numpy", "numba", "safetensors", "gensim")


def choose_device(wanted: str | torch.device = "auto") -> torch.device:
    if wanted == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if ("cuda:0" if str(wanted) == "cuda" else str(wanted)) not in usable:
        raise impossible("device", f"there is no {wanted}; choose from auto, {', '.join(usable)}")
    return torch.device(wanted)


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    threads = torch.get_num_threads()
    return f"cpu ({threads} thread{'s' * (threads > 1)})"


def total_memory(device: torch.device) -> int:
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return host_memory()


def keep_freed_memory() -> None:
    """Have glibc keep the last few hundred megabytes that were freed, instead of handing them back.

    Each step frees its tensors and needs them again, and fresh pages cost more than the arithmetic.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(mmap_threshold, 2**27)
        mallopt(trim_threshold, 2**29)


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 products run natively. Emulated ones are slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(torch.cpu._is_avx512_bf16_supported())


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _RECORDED_PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    if torch.version.cuda:
        versions["cuda"] = torch.version.cuda
    return versions
