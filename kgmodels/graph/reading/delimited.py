"""Text whose fields are separated by tabs, commas, semicolons or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading.tables import TOP, Table, full_rows, numbered, tidy_table

SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space"}
MOST_COLUMNS = 10_000
LONGEST_INSPECTED = 20_000
FILLED_LINE = re.compile(r'(?m)^(?:[^\S\n]|[,;"])*+[^\s,;"].*')
QUOTED_FIELD = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\n])')


def text_table(name: str, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    top = [line[0] for line in islice(FILLED_LINE.finditer(text), TOP)]
    separator = _separator([line[:LONGEST_INSPECTED] for line in top], is_header)
    format = f"{SEPARATORS[separator]}-separated"
    if any(line.count(separator) >= MOST_COLUMNS for line in top):
        raise GraphError(f"{name} has over {MOST_COLUMNS:,} columns. Put one triple on each line.")
    quoted = '"' in text and (separator != "\t" or _quotes_enclose_fields(text))
    if separator != " " and (rows := _regular_rows(text, separator, quoted)) is not None:
        return Table(name, format, rows)
    if quoted:
        return tidy_table(name, format, _quoted_rows(name, text, separator))
    line = pl.col("text")
    cells = line.str.extract_all(r"[^ \t]+") if separator == " " else line.str.split(separator)
    return tidy_table(name, format, numbered_lines(text).select("line", cells=cells))


def numbered_lines(text: str) -> pl.DataFrame:
    """`line`, from 1, and `text`."""
    data, extra = _for_polars(text)
    return pl.read_lines(data, name="text").slice(extra).with_row_index("line", 1)


def _for_polars(text: str) -> tuple[bytes, int]:
    """Polars unpacks text that begins as zlib does, such as `x^2`, so it gets a line more."""
    extra = int(text.startswith("x"))
    return ("\n" * extra + text).encode(), extra


def _regular_rows(text: str, separator: str, quoted: bool) -> pl.DataFrame | None:
    """The quick way, for the usual file: a full row on each line, and no quote out of place."""
    field = f'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
    tidy = f"^{field}(?:{separator}{field})*$"
    if not FILLED_LINE.match(text) or (
        quoted and not numbered_lines(text)["text"].str.contains(tidy).all()
    ):
        return None
    data, extra = _for_polars(text)
    try:
        frame = pl.read_csv(
            data,
            skip_lines=extra,
            has_header=False,
            separator=separator,
            quote_char='"' if quoted else None,
            infer_schema=False,
        )
    except pl.exceptions.PolarsError:
        return None
    rows = full_rows(frame, map(pl.col, frame.columns))
    # Polars fills a short row up, which only the slow way can tell from an empty cell.
    return None if (rows[:, frame.width] == "").any() else rows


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
    # Names hold commas far more often than semicolons, so a semicolon wins a tie.
    common = [s for s in "\t;," if 2 * sum(len(row) > 1 for row in rows[s]) >= len(lines)]
    if not common:
        return " " if any(" " in line.strip() for line in lines) else "\t"
    if "\t" in common:
        return "\t"

    def evenness(separator: str) -> tuple[int, bool]:
        width, lines_so_wide = Counter(map(len, rows[separator])).most_common(1)[0]
        return lines_so_wide, width > 2

    return max(common, key=evenness)


def _quotes_enclose_fields(text: str) -> bool:
    """Whether a tab-separated file was written with CSV's quoting.

    Most are not, and their quotes belong to the names. A program that quotes leaves no quote
    outside a field, and quotes either whole columns or only the fields that need it.
    """
    fields = QUOTED_FIELD.findall(text)
    inside = "".join(fields)
    if 2 * len(fields) + inside.count('"') != text.count('"'):
        return False
    lines = numbered_lines(text)["text"]
    lines = lines.filter(lines.str.contains(r"\S"))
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
                yield line, cells or [""]
                line = reader.line_num + 1
        except csv.Error as error:
            raise GraphError(
                f"{name}, line {line}: a quoted field is not closed, or too long ({error}). Put a "
                'name that begins with a quote in quotes, and double its own: """Al"" Yankovic".'
            ) from None

    return numbered(records())
