"""Tensors and their description on disk, as safetensors and JSON: nothing is ever pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from kgmodels.errors import CheckpointError

FORMAT_VERSION = 2
_BLOCK_BYTES = 2**23

T = TypeVar("T")


def write_checkpoint(
    folder: Path,
    name: str,
    tensors: Mapping[str, Tensor],
    metadata: Mapping[str, object],
    elsewhere: Mapping[str, Tensor] | None = None,
) -> None:
    """A tensor that equals one of those stored `elsewhere` is written as a link to it."""
    folder.mkdir(parents=True, exist_ok=True)
    links = {
        key: other_key
        for key, tensor in tensors.items()
        for other_key, other in (elsewhere or {}).items()
        if tensor.dtype == other.dtype and tensor.equal(other.to(tensor.device))
    }
    own: dict[str, Tensor] = {}
    for key in tensors.keys() - links.keys():
        # Safetensors refuses tensors that share memory, as tied weights do.
        tensor, memory = tensors[key].detach(), tensors[key].untyped_storage().data_ptr()
        is_tied = any(other.untyped_storage().data_ptr() == memory for other in own.values())
        own[key] = (tensor.clone() if is_tied else tensor).contiguous()
    save_file(own, folder / f"{name}.safetensors")
    text = json.dumps({"format_version": FORMAT_VERSION, "links": links, **metadata}, indent=2)
    (folder / f"{name}.json").write_text(text, encoding="utf-8")


def read_checkpoint(
    folder: Path,
    name: str,
    device: torch.device,
    into: Mapping[str, Tensor] | None = None,
    elsewhere: Mapping[str, Tensor] | None = None,
) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and their metadata. Those in `into` are filled in place, and must be there."""
    path, tensors = folder / f"{name}.safetensors", dict(into or {})
    try:
        metadata = json.loads((folder / f"{name}.json").read_bytes())
        if metadata["format_version"] > FORMAT_VERSION:
            raise CheckpointError(
                f"This {name} was saved in format {metadata['format_version']}, and this version "
                f"of kgmodels reads up to {FORMAT_VERSION}. Upgrade kgmodels."
            )
        links = metadata.get("links", {})
        if links and not elsewhere:
            raise CheckpointError(f"This {name} was saved beside a model. Give that model too.")
        with safe_open(path, "pt") as file:
            for key in set(file.keys()) - tensors.keys():
                tensors[key] = torch.empty_like(file.get_tensor(key), device=device)
        for key in tensors.keys() - links.keys():
            _fill(tensors[key], path, key)
        for key, other_key in links.items():
            other = (elsewhere or {})[other_key]
            tensors[key] = tensors[key].copy_(other) if key in tensors else other.to(device)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise CheckpointError(f"{folder} holds no whole saved {name}: {error}") from error
    return dict(sorted(tensors.items())), metadata


def load_weights(module: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    """The module takes these very tensors, so that a large model is not held twice."""
    try:
        module.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        raise CheckpointError(f"The model's code has changed since it was saved. {error}") from None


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
