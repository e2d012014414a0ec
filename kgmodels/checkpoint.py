"""Tensors and their description on disk, as safetensors and JSON: nothing is ever pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from kgmodels.errors import CheckpointError

FORMAT_VERSION = 1
_BLOCK_BYTES = 2**23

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
    folder: Path, name: str, device: torch.device, into: Mapping[str, Tensor] | None = None
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and their facts. Those in `into` are filled in place, and must all be there."""
    path, tensors = folder / f"{name}.safetensors", dict(into or {})
    try:
        facts = json.loads((folder / f"{name}.json").read_bytes())
        if facts["format_version"] > FORMAT_VERSION:
            raise CheckpointError(
                f"This {name} was saved in format {facts['format_version']}, and this version of "
                f"kgmodels reads up to {FORMAT_VERSION}. Upgrade kgmodels."
            )
        with safe_open(path, "pt") as file:
            for key in set(file.keys()) - tensors.keys():
                tensors[key] = torch.empty_like(file.get_tensor(key), device=device)
        for key, tensor in tensors.items():
            _fill(tensor, path, key)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise CheckpointError(f"{folder} holds no whole saved {name}: {error}") from error
    return dict(sorted(tensors.items())), facts


def _fill(target: Tensor, path: Path, key: str) -> None:
    """A mapped file's pages count as memory until it is closed, so each block maps it anew."""
    rows = torch.atleast_1d(target)
    size = max(1, _BLOCK_BYTES * len(rows) // max(1, rows.nbytes))
    for start in range(0, len(rows), size):
        with safe_open(path, "pt") as file:
            saved = file.get_tensor(key)
            if saved.shape != target.shape:
                raise ValueError(f"{key} has the shape {[*saved.shape]}, not {[*target.shape]}")
            rows[start : start + size] = torch.atleast_1d(saved)[start : start + size]


def nest(prefix: str, items: Mapping[str, T]) -> dict[str, T]:
    return {f"{prefix}.{key}": item for key, item in items.items()}


def unnest(prefix: str, items: Mapping[str, T]) -> dict[str, T]:
    start = f"{prefix}."
    return {key.removeprefix(start): item for key, item in items.items() if key.startswith(start)}
