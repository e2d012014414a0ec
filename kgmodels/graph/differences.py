"""A saved graph as its difference from another, from which it comes back exactly, order included.

Each name and each triple is given as its position in the earlier graph. Those positions mostly rise
by one, so their steps compress to almost nothing. Only what has no such position is written out.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from kgmodels.graph.changes import FACTS
from kgmodels.graph.graph import DETAILS
from kgmodels.graph.keys import TripleKeys

Positions = NDArray[np.int64]
"""Where each item stands in the earlier graph, or -1."""
Array = NDArray[Any]

VOCABULARIES = ("entities", "relations")


def write_difference(earlier: Path, later: Path, target: Path) -> None:
    (old_names, old), (names, arrays) = _read(earlier), _read(later)
    stored: dict[str, Any] = {}
    sources = {}
    for kind in VOCABULARIES:
        old_ids = old_names[kind]["ids"]
        place = dict(zip(old_ids, range(len(old_ids)), strict=True))
        sources[kind] = np.array([place.get(id_, -1) for id_ in names[kind]["ids"]], np.int64)
        stored[kind] = _steps(sources[kind])
        names[kind] = _cut(old_names[kind], names[kind], sources[kind].tolist(), len(old_ids))
    old = _renumbered(old, old_names, sources)
    keys = TripleKeys(*(len(sources[kind]) for kind in VOCABULARIES))
    for name, rows in arrays.items():
        stored[f"rows.{name}"] = rows
        if not len(old.get(name, ())):
            continue
        if name in DETAILS:  # A number for each fact, or NaN.
            source = _find(_facts(arrays), _facts(old), keys)
            source[old[name][source].view(np.int64) != rows.view(np.int64)] = -1
        else:
            source = _find(rows, old[name], keys)
        stored[f"sources.{name}"], stored[f"rows.{name}"] = _steps(source), rows[source < 0]
    np.savez_compressed(target / "difference.npz", **stored)
    (target / "difference.json").write_text(json.dumps(names, ensure_ascii=False), "utf-8")


def apply_difference(earlier: Path, difference: Path, target: Path) -> None:
    old_names, old = _read(earlier)
    names, arrays = json.loads((difference / "difference.json").read_bytes()), {}
    with np.load(difference / "difference.npz", allow_pickle=False) as stored:
        sources = {kind: stored[kind].cumsum() for kind in VOCABULARIES}
        old = _renumbered(old, old_names, sources)
        for name in (key.removeprefix("rows.") for key in stored if key.startswith("rows.")):
            arrays[name] = rows = stored[f"rows.{name}"]
            if f"sources.{name}" in stored:
                source = stored[f"sources.{name}"].cumsum()
                arrays[name] = old[name][source]
                arrays[name][source < 0] = rows
    for kind in VOCABULARIES:
        names[kind] = _mend(old_names[kind], names[kind], sources[kind].tolist())
    save_file(arrays, target / "graph.safetensors")
    (target / "graph.json").write_text(json.dumps(names, ensure_ascii=False), "utf-8")


def _read(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    return json.loads((folder / "graph.json").read_bytes()), load_file(folder / "graph.safetensors")


def _steps(source: Positions) -> NDArray[np.int32]:
    return np.diff(source, prepend=0).astype(np.int32)


def _facts(arrays: dict[str, Array]) -> Array:
    return np.concatenate([arrays[name] for name in FACTS if name in arrays])


def _renumbered(
    old: dict[str, Array], old_names: dict[str, Any], sources: dict[str, Positions]
) -> dict[str, Array]:
    """The earlier arrays in the later graph's numbers, with -1 for a name that is gone."""
    numbers = []
    for kind in VOCABULARIES:
        kept = np.flatnonzero(sources[kind] >= 0)
        numbers.append(np.full(len(old_names[kind]["ids"]), -1, np.int32))
        numbers[-1][sources[kind][kept]] = kept
    return {
        name: np.stack([numbers[column % 2][rows[:, column]] for column in range(3)], 1)
        if name not in DETAILS
        else rows
        for name, rows in old.items()
    }


def _find(triples: Array, earlier: Array, keys: TripleKeys) -> Positions:
    known = np.where((earlier >= 0).all(1), keys.of(earlier.astype(np.int64)), -1)
    order, sought = np.argsort(known, kind="stable"), keys.of(triples.astype(np.int64))
    found = order.take(known[order].searchsorted(sought), mode="clip")
    return np.where(known[found] == sought, found, -1)


def _cut(old: Any, new: Any, source: list[int], old_length: int) -> dict[str, Any]:
    """Of a vocabulary's columns, only the cells that differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {"parts": {key: _cut(old.get(key), new[key], source, old_length) for key in new}}
    are_lists = isinstance(old, list) and isinstance(new, list)
    if are_lists and (len(old), len(new)) == (old_length, len(source)):
        return {"cells": [(i, new[i]) for i, j in enumerate(source) if j < 0 or old[j] != new[i]]}
    return {"whole": new}


def _mend(old: Any, cut: dict[str, Any], source: list[int]) -> Any:
    if "parts" in cut:
        return {key: _mend(old.get(key), part, source) for key, part in cut["parts"].items()}
    if "whole" in cut:
        return cut["whole"]
    column = [old[position] for position in source]
    for position, value in cut["cells"]:
        column[position] = value
    return column
