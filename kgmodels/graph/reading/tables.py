"""Rows of text cells, and how Parquet, data frames and lists become them."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl
import polars.selectors as cs

from kgmodels.errors import GraphError
from kgmodels.graph.grouping import Rows
from kgmodels.graph.reading.files import File, SizeLimit
from kgmodels.graph.wording import count

TOP = 50
"""How many rows are searched for the separator and the header."""

BYTES_PER_CELL = 16


@dataclass
class Table:
    name: str
    format: str
    cells: pl.Series
    """Every cell, trimmed. Those of one row stand `step` apart."""
    rows: pl.DataFrame
    """Of each row that is not empty: its `line`, from 1; its `width`; the `start` of its cells;
    and its `filled` width, which leaves out the empty cells at its end."""
    step: int = 1
    names: list[str] | None = None
    """Column names that stand apart from the rows, as in Parquet."""
    notes: list[str] = field(default_factory=list)
    unit: str = "row"
    """What messages call the thing that `line` counts."""

    @classmethod
    def of(
        cls, name: str, format: str, cells: pl.Series, lines: Rows, widths: Rows, all_rows: int
    ) -> Self:
        """From cells that stand row after row."""
        filled = widths = widths.astype(np.int64, copy=False)
        starts = widths.cumsum() - widths
        if (empty := cells == "").any():
            ends = np.where(empty.to_numpy(), 0, np.arange(1, len(cells) + 1, dtype=np.uint32))
            filled = np.maximum.reduceat(ends, starts) - starts
        rows = pl.DataFrame({"line": lines, "width": widths, "start": starts, "filled": filled})
        unit = "line" if format.endswith("-separated") else "row"
        return cls(name, format, cells, rows.cast(pl.Int32), unit=unit).without_empty(all_rows)

    def without_empty(self, all_rows: int) -> Self:
        self.rows = self.rows.filter(pl.col("filled") > 0)
        if empty := all_rows - len(self.rows):
            self.notes.append(f"{self.name}: skipped {count(empty, 'empty row')}.")
        return self

    def top(self) -> list[list[str]]:
        return [self.row(index)[1] for index in range(min(TOP, len(self.rows)))]

    def row(self, index: int) -> tuple[int, list[str]]:
        """Its line and its cells."""
        line, width, start, _ = self.rows.row(index)
        return line, [self.cells[start + at * self.step] for at in range(width)]

    def select(self, positions: Mapping[str, int | None]) -> pl.DataFrame:
        """`line`, and under each name the cells at its position: empty if it has none."""
        starts, widths = self.rows["start"].to_numpy(), self.rows["width"]
        # Rows usually stand evenly, and a column is then a slice.
        gaps, narrowest = np.diff(starts), widths.to_numpy().min(initial=2**31 - 1)
        stride = int(gaps[0]) if len(gaps) and not np.ptp(gaps) else 0

        def column(position: int | None) -> pl.Series | pl.Expr:
            if position is None:
                return pl.lit("")
            if stride and position < narrowest:
                first = int(starts[0]) + position * self.step
                cells = self.cells.slice(first, stride * len(starts))
                return cells.gather_every(stride) if stride > 1 else cells
            places = pl.Series(starts + position * self.step, dtype=pl.UInt32)
            places.scatter((widths <= position).arg_true(), None)
            return self.cells.gather(places).fill_null("")

        return self.rows.select("line", **{name: column(at) for name, at in positions.items()})

    def column(self, position: int, rows: int | None = None) -> pl.Series:
        """All of it, or its first rows."""
        part = self if rows is None else replace(self, rows=self.rows.head(rows))
        return part.select({"cell": position})["cell"]

    def drop_repeats(self, header: list[str]) -> None:
        """Files that are joined end to end repeat their header."""
        if (self.cells == max(header)).sum() < 2:
            return
        repeats = pl.repeat(True, len(self.rows), eager=True)
        for position, name in enumerate(header):
            if repeats.any():
                repeats &= self.column(position) == name
        if repeats.any():
            skipped = count(int(repeats.sum()), "repeat")
            self.notes.append(f"{self.name}: skipped {skipped} of the header.")
            self.rows = self.rows.filter(~repeats)

    def skip_incomplete(self, incomplete: pl.Series) -> list[int]:
        """Leave out a few rows. If they are so many as to suggest a misread, return the first."""
        found, rows = incomplete.arg_true(), len(self.rows)
        if len(found) > max(rows / 10, min(rows / 5, 5)):
            return [found[0]]
        if len(found):
            self.notes.append(
                f"{self.name}: skipped {count(len(found), 'incomplete row')}, "
                f"starting with {self.unit} {self.rows['line'][found[0]]}."
            )
            self.rows = self.rows.filter(~incomplete)
        return []

    def error(self, line: int, problem: str) -> GraphError:
        return GraphError(f"{self.name}, {self.unit} {line}: {problem}")

    def refuse_wider(self, width: int) -> None:
        """A cell beyond the last column means that a separator in a name has shifted the row."""
        for line, cells in map(self.row, (self.rows["filled"] > width).arg_true().head(1)):
            raise self.error(
                line,
                f"expected {count(width, 'field')} ({self.format}), found {len(cells)}. "
                "Remove the extra ones, or put a name that holds a separator in double quotes.",
            )


def parquet_table(file: File, size_limit: SizeLimit) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(file.data))
        # A few kilobytes of Parquet can stand for a billion rows, so count before reading.
        cells = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
        size_limit.spend(cells * BYTES_PER_CELL, file.name)
        texts = _as_text(file.name, scan)
        batches = [texts.clear().collect()]
        for batch in texts.collect_batches():
            sizes = (cells.str.len_bytes().cast(pl.Int64).sum() for cells in batch)
            size_limit.spend(int(sum(sizes)), file.name)
            batches.append(batch)
        return frame_table(file.name, "Parquet", pl.concat(batches))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise GraphError(f"{file.name} cannot be read as Parquet: {error}") from error


def python_table(name: str, data: Any) -> Table:
    """From a Polars or pandas data frame, or any iterable of rows."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return frame_table(name, "data frame", _as_text(name, data.lazy()).collect())
    names = None
    if hasattr(data, "columns"):
        names = [str(column) for column in data.columns]
        data = data.astype("string").fillna("").to_numpy()
    widths, cells = [], []
    for row in data:
        if isinstance(row, str | dict) or not isinstance(row, Iterable):
            raise GraphError(f"Each row must be a (head, relation, tail) tuple, unlike {row!r}.")
        texts = ["" if value is None or value != value else str(value).strip() for value in row]
        widths.append(len(texts) or 1)
        cells += texts or [""]
    format, lines = "data frame" if names else "list", np.arange(1, len(widths) + 1)
    column = pl.Series(cells, dtype=pl.String)
    table = Table.of(name, format, column, lines, np.array(widths), len(lines))
    table.names = names
    return table


def _as_text(name: str, frame: pl.LazyFrame) -> pl.LazyFrame:
    """Lists of text may be types. Other nested values are never names, and are not unpacked."""
    if not frame.collect_schema():
        raise GraphError(f"{name} has no columns.")
    frame = frame.with_columns(cs.by_dtype(pl.List(pl.String)).list.join("|"))
    blank = (pl.lit("").alias(name) for name in cs.expand_selector(frame, cs.nested()))
    return frame.with_columns(blank).cast(pl.String, strict=False)


def frame_table(name: str, format: str, frame: pl.DataFrame) -> Table:
    frame = frame.select(pl.all().cast(pl.String).fill_null("").str.strip_chars())
    filled = pl.max_horizontal((pl.nth(at) != "") * (at + 1) for at in range(frame.width))
    row = pl.int_range(pl.len(), dtype=pl.Int32)
    rows = frame.select(line=row + 1, width=frame.width, start=row, filled=filled)
    table = Table(name, format, pl.concat(frame.get_columns()), rows, len(frame), frame.columns)
    return table.without_empty(len(frame))
