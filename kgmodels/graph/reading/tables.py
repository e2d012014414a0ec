"""Rows of text cells, from delimited text, Parquet, data frames and lists."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading.files import Allowance, File
from kgmodels.graph.wording import count

SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space"}
TOP = 50
"""How many rows are searched for the separator and the header."""

ROWS = pl.Schema({"line": pl.UInt32(), "cells": pl.List(pl.String)})
QUOTED_FIELD = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\n])')
BYTES_PER_CELL = 16


@dataclass
class Table:
    name: str
    format: str
    rows: pl.DataFrame
    """`line`, from 1, and `cells`. Empty rows are left out."""
    names: list[str] | None = None
    """Column names that stand apart from the rows, as in Parquet."""
    notes: list[str] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "line" if self.format.endswith("-separated") else "row"

    def top(self) -> list[list[str]]:
        rows = self.rows["cells"].head(TOP).to_list()
        return [[(cell or "").strip() for cell in row] for row in rows]

    def error(self, line: int, problem: str) -> GraphError:
        return GraphError(f"{self.name}, {self.unit} {line}: {problem}")

    def refuse_wider(self, width: int) -> None:
        """A cell beyond the last column means that a separator in a name has shifted the row."""
        wide = self.rows.filter(pl.col("cells").list.len() > width)
        wide = wide.filter(pl.col("cells").list.slice(width).list.join("").str.strip_chars() != "")
        for line, cells in wide.head(1).iter_rows():
            raise self.error(
                line,
                f"expected {count(width, 'field')} ({self.format}), found {len(cells)}. "
                "Remove the extra ones, or put a name that holds a separator in double quotes.",
            )


def cell(position: int) -> pl.Expr:
    return pl.col("cells").list.get(position, null_on_oob=True).fill_null("").str.strip_chars()


def text_table(name: str, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    lines = pl.read_lines(text.encode(), name="text").with_row_index("line", 1)
    filled = lines.filter(pl.col("text").str.contains(r'[^\s,;"]'))
    separator = _separator(filled["text"].head(TOP).to_list(), is_header)
    if '"' in text and (separator != "\t" or _quotes_enclose_fields(text, filled["text"])):
        rows = _without_empty(_quoted_rows(name, text, separator))
    elif separator == " ":
        rows = filled.select("line", cells=pl.col("text").str.extract_all(r"[^ \t]+"))
    else:
        filled = lines.filter(pl.col("text").str.contains(rf"[^\s{separator}]"))
        rows = filled.select("line", cells=pl.col("text").str.split(separator))
    table = Table(name, f"{SEPARATORS[separator]}-separated", rows)
    if empty := len(lines) - len(filled):
        table.notes.append(f"{name}: skipped {count(empty, 'empty row')}.")
    return table


def parquet_table(file: File, allowance: Allowance) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(file.data))
        # A few kilobytes of Parquet can stand for a billion rows, so count before reading.
        cells = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
        allowance.spend(cells * BYTES_PER_CELL, file.name)
        return _frame_table(file.name, "Parquet", scan.collect())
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
    rows = _numbered(enumerate(map(_as_cells, data), 1))
    return _tidy_table(name, "data frame" if names else "list", rows, names)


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
    rows = frame.select(cells=pl.concat_list(cells)).with_row_index("line", 1)
    return _tidy_table(name, format, rows, frame.columns)


def _tidy_table(name: str, format: str, rows: pl.DataFrame, names: list[str] | None) -> Table:
    table = Table(name, format, _without_empty(rows), names)
    if empty := len(rows) - len(table.rows):
        table.notes.append(f"{name}: skipped {count(empty, 'empty row')}.")
    return table


def _without_empty(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("cells").list.join("").str.contains(r"\S"))


def _separator(lines: list[str], is_header: Callable[[list[str]], bool]) -> str:
    """The one that shows a header, else the one that most lines hold. Names may hold the others."""
    rows = {
        separator: [re.sub(r'"[^"]*"', "", line).split(separator) for line in lines]
        for separator in ",;"
    }
    rows["\t"] = [line.split("\t") for line in lines]
    for separator in "\t,;":
        if any(separator in line and is_header(line.split(separator)) for line in lines):
            return separator
    common = [s for s in "\t,;" if 2 * sum(len(row) > 1 for row in rows[s]) >= len(lines)]
    if not common:
        return " " if any(" " in line.strip() for line in lines) else "\t"
    if "\t" in common:
        return "\t"

    def evenness(separator: str) -> tuple[int, bool]:
        width, lines_so_wide = Counter(map(len, rows[separator])).most_common(1)[0]
        return lines_so_wide, width > 2

    return max(common, key=evenness)


def _quotes_enclose_fields(text: str, lines: pl.Series) -> bool:
    """Whether a tab-separated file was written with CSV's quoting.

    Most are not, and their quotes belong to the names. A program that quotes leaves no quote
    outside a field, and quotes either whole columns or only the fields that need it.
    """
    fields = QUOTED_FIELD.findall(text)
    inside = "".join(fields)
    if 2 * len(fields) + inside.count('"') != text.count('"'):
        return False
    if "\t" in inside or "\n" in inside:
        return lines.str.count_matches("\t").n_unique() > 1
    return '"' in inside or "," in inside or len(fields) >= max(len(lines) - 1, 2)


def _quoted_rows(name: str, text: str, separator: str) -> pl.DataFrame:
    if separator != "\t":
        # Strict parsing finds a quote that never closes, but would also refuse `"a" ,"b"`.
        text = re.sub(r'(?m)" +$' if separator == " " else rf'(?m)" +(?={separator}|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)

    def records() -> Iterator[tuple[int, list[str]]]:
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise GraphError(
                f"{name}, line {line}: a quoted field is not closed properly ({error}). Put a "
                'name that begins with a quote in quotes, and double its own: """Al"" Yankovic".'
            ) from None

    return _numbered(records())


def _numbered(records: Iterator[tuple[int, list[str]]]) -> pl.DataFrame:
    """Gather rows a batch at a time, since Python's lists take ten times the room."""
    batches = [pl.DataFrame(schema=ROWS)]
    while batch := list(islice(records, 50_000)):
        lines = [line for line, cells in batch for _ in cells]
        flat = [value for _, cells in batch for value in cells]
        frame = pl.DataFrame([lines, flat], schema={"line": pl.UInt32, "cells": pl.String})
        batches.append(frame.group_by("line", maintain_order=True).agg("cells"))
    return pl.concat(batches)
