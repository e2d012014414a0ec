"""Rows of text cells, and how Parquet, data frames and lists become them."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl
import polars.selectors as cs

from kgmodels.errors import GraphError
from kgmodels.graph.reading.files import Allowance, File
from kgmodels.graph.wording import count

TOP = 50
"""How many rows are searched for the separator and the header."""

ROWS = pl.Schema({"line": pl.UInt32(), "cells": pl.List(pl.String)})
BYTES_PER_CELL = 16


@dataclass
class Table:
    name: str
    format: str
    rows: pl.DataFrame
    """`line`, from 1, a trimmed column for each cell that all rows have, and a list of the other
    `cells`. Lists are several times slower, so only ragged rows fill them. No row is empty."""
    names: list[str] | None = None
    """Column names that stand apart from the rows, as in Parquet."""
    notes: list[str] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "line" if self.format.endswith("-separated") else "row"

    def top(self) -> list[list[str]]:
        rows = self.rows.head(TOP).iter_rows()
        return [[*full, *(cell.strip() for cell in rest)] for _, *full, rest in rows]

    def row(self, index: int) -> tuple[int, list[str]]:
        """Its line and its cells."""
        line, *full, rest = self.rows.row(index)
        return line, full + rest

    def select(self, positions: Mapping[str, int | None]) -> pl.DataFrame:
        """`line`, and under each name the trimmed cells at its position: empty if it has none."""
        cells = {name: self._cell(position) for name, position in positions.items()}
        return self.rows.select("line", **cells)

    def widths(self) -> pl.Series:
        return self.rows.select(pl.col("cells").list.len() + len(self._full)).to_series()

    def filled_from(self, position: int) -> pl.Series:
        """Whether each row has any text in this cell or a later one."""
        rest = pl.col("cells").list.slice(max(position - len(self._full), 0))
        filled = [pl.col(name) != "" for name in self._full[position:]]
        filled.append(rest.list.join("").str.contains(r"\S"))
        return self.rows.select(pl.any_horizontal(filled)).to_series()

    def error(self, line: int, problem: str) -> GraphError:
        return GraphError(f"{self.name}, {self.unit} {line}: {problem}")

    def note_empty(self, rows: int) -> None:
        if rows:
            self.notes.append(f"{self.name}: skipped {count(rows, 'empty row')}.")

    def refuse_wider(self, width: int) -> None:
        """A cell beyond the last column means that a separator in a name has shifted the row."""
        if not (self.widths() > width).any():
            return
        for line, cells in map(self.row, self.filled_from(width).arg_true().head(1)):
            raise self.error(
                line,
                f"expected {count(width, 'field')} ({self.format}), found {len(cells)}. "
                "Remove the extra ones, or put a name that holds a separator in double quotes.",
            )

    @property
    def _full(self) -> list[str]:
        return self.rows.columns[1:-1]

    def _cell(self, position: int | None) -> pl.Expr:
        if position is None:
            return pl.lit("")
        if position < len(self._full):
            return pl.col(self._full[position])
        found = pl.col("cells").list.get(position - len(self._full), null_on_oob=True)
        return found.fill_null("").str.strip_chars()


def parquet_table(file: File, allowance: Allowance) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(file.data))
        # A few kilobytes of Parquet can stand for a billion rows, so count before reading.
        cells = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
        allowance.spend(cells * BYTES_PER_CELL, file.name)
        frame = scan.collect()
        texts = frame.select(
            (cs.string(include_categorical=True) | cs.enum()).cast(pl.String).str.len_bytes()
        )
        allowance.spend(sum(int(sizes.cast(pl.Int64).sum()) for sizes in texts), file.name)
        return _frame_table(file.name, "Parquet", frame)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise GraphError(f"{file.name} cannot be read as Parquet: {error}") from error


def python_table(name: str, data: Any) -> Table:
    """From a Polars or pandas data frame, or any iterable of rows."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return _frame_table(name, "data frame", data.lazy().collect())
    names = None
    if hasattr(data, "columns"):
        names = [str(column) for column in data.columns]
        data = data.astype("string").fillna("").to_numpy()
    rows = numbered(enumerate(map(_as_cells, data), 1))
    return tidy_table(name, "data frame" if names else "list", rows, names)


def _as_cells(row: Any) -> list[str]:
    if isinstance(row, str | dict) or not isinstance(row, Iterable):
        raise GraphError(f"Each row must be a (head, relation, tail) tuple, unlike {row!r}.")
    return ["" if value is None or value != value else str(value) for value in row]


def _frame_table(name: str, format: str, frame: pl.DataFrame) -> Table:
    if not frame.width:
        raise GraphError(f"{name} has no columns.")
    cells = [
        pl.repeat("", pl.len()) if dtype.is_nested() else pl.nth(i).cast(pl.String, strict=False)
        for i, dtype in enumerate(frame.dtypes)
    ]
    return tidy_table(name, format, full_rows(frame, cells), frame.columns)


def full_rows(frame: pl.DataFrame, cells: Iterable[pl.Expr]) -> pl.DataFrame:
    """`Table.rows` where every row has these cells."""
    trimmed = (cell.fill_null("").str.strip_chars().alias(str(i)) for i, cell in enumerate(cells))
    return frame.select(*trimmed, cells=pl.lit([], ROWS["cells"])).with_row_index("line", 1)


def tidy_table(name: str, format: str, rows: pl.DataFrame, names: list[str] | None = None) -> Table:
    table = Table(name, format, rows, names)
    table.rows = rows.filter(table.filled_from(0))
    table.note_empty(len(rows) - len(table.rows))
    return table


def numbered(records: Iterator[tuple[int, list[str]]]) -> pl.DataFrame:
    """Gather rows a batch at a time, since Python's lists take ten times the room."""
    batches = [pl.DataFrame(schema=ROWS)]
    while batch := list(islice(records, 50_000)):
        lines = [line for line, cells in batch for _ in cells]
        flat = [value for _, cells in batch for value in cells]
        frame = pl.DataFrame([lines, flat], schema={"line": pl.UInt32, "cells": pl.String})
        batches.append(frame.group_by("line", maintain_order=True).agg("cells"))
    return pl.concat(batches)
