"""Tensors and their description on disk, as safetensors and JSON: nothing is ever pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from kgmodels.errors import CheckpointError

FORMAT_VERSION = 1

T = TypeVar("T")


def write_checkpoint(
    folder: Path, name: str, tensors: Mapping[str, Tensor], facts: Mapping[str, object]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file(
        {key: tensor.detach().contiguous() for key, tensor in tensors.items()},
        folder / f"{name}.safetensors",
    )
    text = json.dumps({"format_version": FORMAT_VERSION, **facts}, indent=2)
    (folder / f"{name}.json").write_text(text, encoding="utf-8")


def read_checkpoint(
    folder: Path, name: str, device: torch.device
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        facts = json.loads((folder / f"{name}.json").read_bytes())
        if facts["format_version"] > FORMAT_VERSION:
            raise CheckpointError(
                f"This {name} was saved in format {facts['format_version']}, and this version of "
                f"kgmodels reads up to {FORMAT_VERSION}. Upgrade kgmodels."
            )
        mapped = load_file(folder / f"{name}.safetensors")
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise CheckpointError(f"{folder} holds no whole saved {name}: {error}") from error
    # The copy lets go of the mapped file, which the caller may now delete or overwrite.
    return {key: tensor.to(device, copy=True) for key, tensor in mapped.items()}, facts


def nest(prefix: str, items: Mapping[str, T]) -> dict[str, T]:
    return {f"{prefix}.{key}": item for key, item in items.items()}


def unnest(prefix: str, items: Mapping[str, T]) -> dict[str, T]:
    start = f"{prefix}."
    return {key.removeprefix(start): item for key, item in items.items() if key.startswith(start)}
