"""From users' files to a graph."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.graph import SPLITS, Graph
from kgmodels.graph.vocabulary import Vocabulary

__all__ = ["TooLargeError", "Upload", "load_graph"]


@dataclass(frozen=True)
class Upload:
    """An open file, and the name by which messages call it."""

    name: str
    file: BinaryIO


Source = str | Path | Upload


def _rows(source: Source, max_bytes: int | None) -> list[list[str]]:
    name = source.name if isinstance(source, Upload) else Path(source).name
    data = source.file.read() if isinstance(source, Upload) else Path(source).read_bytes()
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    if max_bytes is not None and len(data) > max_bytes:
        raise TooLargeError(f"{name} is over the limit of {max_bytes:,} bytes.")
    rows = [line.split("\t") for line in data.decode("utf-8-sig").splitlines()]
    for number, row in enumerate(rows, 1):
        if len(row) != 3:
            raise GraphError(f"{name}, line {number}: expected 3 fields, found {len(row)}.")
    if not rows:
        raise GraphError(f"{name} is empty.")
    return rows


def load_graph(
    train: Source,
    valid: Source | None = None,
    test: Source | None = None,
    entities: Source | None = None,
    *,
    seed: int = 0,
    max_bytes: int | None = None,
    max_name_length: int = 1000,
) -> Graph:
    if not isinstance(train, Upload) and Path(train).is_dir():
        train, valid, test, entities = (
            next(Path(train).glob(f"{stem}.*"), None)  # type: ignore
            for stem in (*SPLITS, "entities")
        )
    splits = [sorted(_rows(file, max_bytes)) if file else [] for file in (train, valid, test)]
    ids = sorted({name for rows in splits for row in rows for name in row[::2]})
    relations = Vocabulary(sorted({row[1] for rows in splits for row in rows}))
    text = {row[0]: row for row in _rows(entities, max_bytes)} if entities else {}
    names = Vocabulary(ids, *([text.get(id_, [""] * 3)[i] for id_ in ids] for i in (1, 2)))
    arrays = [
        np.stack(
            [v.positions([r[i] for r in rows]) for i, v in enumerate((names, relations, names))], 1
        )
        for rows in splits
    ]
    if not valid and not test:
        rows = np.random.default_rng(seed).permutation(np.unique(arrays[0], axis=0))
        held = len(rows) // 10
        arrays = [rows[2 * held :], rows[:held], rows[held : 2 * held]]
    return Graph(names, relations, arrays[0], arrays[1], arrays[2])
