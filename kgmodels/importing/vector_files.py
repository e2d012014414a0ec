"""Vectors by id, from files such as `kgmodels export embeddings` and pandas write."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgmodels.errors import ConfigError


def read_vectors(path: Path) -> dict[str, NDArray[np.float32]]:
    """The first column has the ids. The others, but for `label`, have the numbers."""
    try:
        is_parquet = path.suffix.lower() == ".parquet"
        table = pl.read_parquet(path, glob=False) if is_parquet else _delimited(path)
        ids, numbers = table.to_series().cast(pl.String), table[:, 1:].drop("label", strict=False)
        if numbers.dtypes[0].is_nested():
            matrix = np.array(numbers.to_series().to_list(), np.float32)
        else:
            matrix = numbers.cast(pl.Float32).to_numpy(order="c", writable=True)
    except (pl.exceptions.PolarsError, IndexError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(
            f"{path} must have a row for each id, then its numbers: {cause}"
        ) from None
    if len(repeated := ids.filter(ids.is_duplicated())):
        raise ConfigError(f"{path} has several vectors for {repeated[0]!r}. Keep one.")
    return dict(zip(ids, matrix, strict=True))


def _delimited(path: Path) -> pl.DataFrame:
    content = path.read_bytes()
    first_line = content.lstrip().partition(b"\n")[0]
    separator = next((mark for mark in "\t," if mark.encode() in first_line), " ")
    table = pl.read_csv(content, separator=separator, has_header=False, infer_schema=False)
    table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
    if table[:1, -1].cast(pl.Float32, strict=False).has_nulls():  # A header.
        labels = [name for name in table.columns[1:] if table[0, name] == "label"]
        return table[1:].drop(labels)
    return table
