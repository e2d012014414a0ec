"""The hardware and libraries that a run finds itself on."""

import contextlib
import platform
import warnings
from importlib import metadata

import torch

from kgmodels.config import TrainingConfig, impossible
from kgmodels.host import host_memory

_RECORDED_PACKAGES = ("kgmodels", "torch", "numpy", "numba", "safetensors", "gensim")


def choose_device(wanted: str | torch.device = "auto") -> torch.device:
    device, note = find_device(str(wanted))
    if note:
        warnings.warn(f"Using the CPU. {note}", stacklevel=2)
    return device


def find_device(wanted: str) -> tuple[torch.device, str | None]:
    """The device and, if `auto` found GPUs but has to use the CPU, the reason."""
    if wanted == "cpu":
        return torch.device("cpu"), None
    gpus = visible_gpus()
    if wanted not in (*gpus, "auto") and not (gpus and wanted == "cuda"):
        choices = ", ".join(["auto", "cpu", *gpus])
        raise impossible(
            "device", f"there is no {wanted}: PyTorch sees {len(gpus)} GPUs. Choose from {choices}"
        )
    fault = None
    for gpu in [wanted] if wanted in gpus else gpus:
        if (fault := gpu_fault(gpu)) is None:
            return torch.device(gpu), None
    if wanted != "auto":
        raise impossible("device", f"{fault} Or choose the device cpu")
    return torch.device("cpu"), fault


def visible_gpus() -> list[str]:
    """The driver lists these, whether or not PyTorch can work on them."""
    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


def gpu_fault(gpu: str) -> str | None:
    """Why PyTorch cannot work on this GPU. Only running its kernels tells."""
    try:
        ones = torch.ones(8, 8, device=gpu)
        (ones @ ones).sum().item()
    except Exception as error:  # The driver, the runtime and cuBLAS each have their own.
        cause = str(error).partition("\n")[0].rstrip(". ")
        return (
            f"PyTorch {torch.__version__} cannot use {gpu}: {cause}. Update the NVIDIA driver, "
            "or install a build of PyTorch that suits this driver and card."
        )
    return None


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    threads = torch.get_num_threads()
    return f"cpu ({threads} thread{'s' * (threads > 1)})"


def total_memory(device: torch.device) -> int:
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    return host_memory()


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 products run natively. Emulated ones are slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(
    config: TrainingConfig, device: torch.device, training: bool = True
) -> torch.autocast:
    wanted = training and config.precision == "auto" and has_bfloat16(device)
    # Cached casts of weights would outlive the recording of a step on a GPU.
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted, cache_enabled=False)


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _RECORDED_PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    if torch.version.cuda:
        versions["cuda"] = torch.version.cuda
    return versions
