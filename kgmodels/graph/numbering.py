"""From named triples to numbers. Names are numbered in sorted order, so row order is forgotten."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgmodels.graph.details import fact_values
from kgmodels.graph.graph import Triples
from kgmodels.graph.keys import TripleKeys
from kgmodels.graph.reading.facts import Coded, code
from kgmodels.graph.vocabulary import Vocabulary


def number(files: Sequence[dict[str, Coded]]) -> tuple[pl.Series, pl.Series, list[Triples]]:
    """The entities' ids, the relations' ids, and each file's triples as positions in them."""
    entities, ends = _merged([file[role] for file in files for role in ("head", "tail")])
    relations, middles = _merged([file["relation"] for file in files])
    columns = zip(ends[::2], middles, ends[1::2], strict=True)
    return entities, relations, [np.stack(three, 1, dtype=np.int64) for three in columns]


def _merged(columns: list[Coded]) -> tuple[pl.Series, list[NDArray[np.uint32]]]:
    """The columns' distinct names in order, and each column as positions among them."""
    names = pl.concat([column.names for column in columns])
    distinct, codes = code(names)
    order = distinct.arg_sort()
    positions = order.arg_sort().to_numpy().take(codes)
    ends = np.cumsum([len(column.names) for column in columns])
    parts = zip(np.split(positions, ends[:-1]), columns, strict=True)
    return distinct.gather(order).rename("id"), [part.take(column.codes) for part, column in parts]


def details(
    entities: Vocabulary, relations: Vocabulary, files: list[pl.DataFrame], arrays: list[Triples]
) -> dict[str, Any]:
    """A graph's `weights` and `dates`. A repeated triple has its highest weight and first date."""
    coder = TripleKeys(len(entities), len(relations))
    found: dict[str, Any] = {}
    for name, column, best in (("weights", "weight", np.fmax), ("dates", "date", np.fmin)):
        given = [
            (f, a) for f, a in zip(files, arrays, strict=True) if column in f.columns and len(a)
        ]
        found[name] = None
        if given:
            keys = np.concatenate([coder.of(triples) for _, triples in given])
            order = keys.argsort()
            keys, values = keys[order], np.concatenate([f[column].to_numpy() for f, _ in given])
            firsts = np.flatnonzero(np.diff(keys, prepend=-1))
            values = best.reduceat(values[order], firsts)
            found[name] = fact_values(entities, relations, coder.triples(keys[firsts]), values)
    return found
