"""Text whose fields are separated by tabs, commas, semicolons or spaces.

Every line is cut at every separator, and the pieces of a quoted field are then joined again. Both
steps work on whole columns. Polars' own CSV reader cannot tell a short row from an empty cell, or
say on which line a fault is.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgmodels.errors import GraphError
from kgmodels.graph import formulas
from kgmodels.graph.grouping import Rows
from kgmodels.graph.reading.tables import TOP, Table

SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", " ": "space"}
MOST_COLUMNS = 10_000
BLOCK = 2**22
LONGEST_INSPECTED = 20_000
QUOTED_FIELD = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\n])')
TO_FILLED_LINES_END = re.compile(r'[\s,;"]*+(.*)')


def text_table(name: str, text: str, is_header: Callable[[list[str]], bool]) -> Table:
    top = _first_lines(text)
    separator = _separator([line[:LONGEST_INSPECTED] for line in top], is_header)
    if any(line.count(separator) >= MOST_COLUMNS for line in top):
        raise GraphError(f"{name} has over {MOST_COLUMNS:,} columns. Put one triple on each line.")
    quoted = '"' in text and (separator != "\t" or _quotes_enclose_fields(text))
    if separator == " " and not quoted:
        text = text.replace("\t", " ")
    pieces, lines, widths, all_rows = _split(text, separator)
    # Many large files hold no space to trim, which is quick to see.
    spaced = not text.isascii() or any(space in text for space in " \t\v\f" if space != separator)
    cells = pieces.str.strip_chars() if spaced else pieces
    if quoted or separator == " ":
        line_of, kept = lines.repeat(widths), (cells != "").to_numpy() | (separator != " ")
        if quoted:
            cells, inner, breaks = _unquote(name, pieces, cells, line_of, separator)
            cells = cells.str.strip_chars() if spaced else cells
            kept[inner], all_rows = False, all_rows - breaks
        cells, runs = cells.filter(kept), pl.Series(line_of[kept]).rle().struct.unnest()
        lines, widths = runs["value"].to_numpy(), runs["len"].to_numpy()
    # What kgmodels writes has a header, and a file without one keeps every apostrophe.
    headed = "'" in text and any(is_header(line.split(separator)) for line in top)
    if headed and formulas.is_escaped(cells):
        cells = pl.select(formulas.unescape(pl.lit(cells))).to_series()
    return Table.of(name, f"{SEPARATORS[separator]}-separated", cells, lines, widths, all_rows)


def _first_lines(text: str) -> list[str]:
    """Those that hold more than separators. One search passes over any number of the others."""
    found = islice(TO_FILLED_LINES_END.finditer(text), TOP)
    return [text[text.rfind("\n", 0, m.end()) + 1 : m.end()] for m in found if m[1]]


def numbered_lines(text: str) -> pl.DataFrame:
    """`line`, from 1, and the trimmed `text` of each line that has any."""
    texts, lines, *_ = _split(text, "\n")
    return pl.select(line=lines, text=texts.str.strip_chars()).filter(pl.col("text") != "")


def _split(text: str, separator: str) -> tuple[pl.Series, Rows, Rows, int]:
    """The pieces between separators; their lines' numbers and widths; and how many lines exist.

    Small blocks stay in the processor's cache, and their blank lines never add up in memory.
    """
    cut, filled = separator.encode(), re.compile(f"[^ \t\n{separator}]")
    blocks: list[tuple[pl.Series, Rows, Rows]] = []
    start = seen = 0
    while start < len(text) or not blocks:
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        if blocks and not filled.search(text, start, end):
            start, seen = end, seen + text.count("\n", start, end) + (text[end - 1] != "\n")
            continue
        # The first line keeps Polars from unpacking text that begins as zlib does, such as `x^2`.
        data = b"\n" + text[start:end].encode() + b"\n" * (text[end - 1 : end] != "\n")
        pieces = pl.read_lines(data.replace(cut, b"\n")).to_series()[1:]
        sizes = pieces.str.len_bytes().to_numpy()
        followed_by = np.frombuffer(data, np.uint8).take((sizes + 1).cumsum(dtype=np.int64))
        ends = np.flatnonzero(followed_by == ord("\n"))
        widths, lines = np.diff(ends, prepend=-1), np.arange(len(ends)) + (seen + 1)
        if (alone := widths == 1).any():
            blank = alone & (sizes[ends] == 0)
            pieces = pieces.filter(~blank.repeat(widths))
            widths, lines = widths[~blank], lines[~blank]
        blocks.append((pieces, lines, widths))
        start, seen = end, seen + len(ends)
    texts, numbers, counts = zip(*blocks, strict=True)
    return pl.concat(texts, rechunk=True), np.concatenate(numbers), np.concatenate(counts), seen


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
    widths = _split(text, "\t")[2]
    if "\t" in inside or "\n" in inside:
        return bool(np.ptp(widths))
    return '"' in inside or "," in inside or len(fields) >= max(len(widths) - 1, 2)


def _unquote(
    name: str, pieces: pl.Series, cells: pl.Series, lines: Rows, separator: str
) -> tuple[pl.Series, Rows, int]:
    """The cells without their quotes, the pieces that were joined to an earlier one, and the line
    breaks among them. In `lines`, a row that spans several takes the number of its first."""
    inside = cells.str.strip_prefix('"').str.strip_suffix('"')
    # Most pieces have a quote at both ends or at none, and no other. Only the rest need more work.
    lopsided = cells.str.len_bytes() - inside.str.len_bytes() == 1
    unusual = (lopsided | inside.str.contains('"', literal=True)).arg_true()
    first, piece = _quoted_spans(cells[unusual], unusual.to_numpy())
    breaks = np.where(piece == first, 0, lines[piece] - lines[piece - 1]).astype(np.int64)
    glue = {gap: "\n" * gap or separator for gap in [0, *np.unique(breaks).tolist()]}
    parts = pl.select(first=first, text=pl.lit(breaks).replace_strict(glue) + pieces[piece])
    fields = parts.group_by("first", maintain_order=True).agg(pl.col("text").str.join(""))
    texts = fields["text"].str.slice(1).str.strip_chars()
    if breaks.any():
        lines[np.isin(lines, lines[piece[breaks > 0]])] = 0
        np.maximum.accumulate(lines, out=lines)
    for start in fields["first"].filter(~texts.str.contains(r'^"(?:[^"]|"")*"$')).head(1):
        raise GraphError(
            f"{name}, line {lines[start]}: a quoted field is not closed. Put a name that begins "
            'with a quote in quotes, and double its own: """Al"" Yankovic".'
        )
    texts = texts.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
    inside.scatter(unusual, cells[unusual]).scatter(fields["first"], texts.str.strip_chars())
    return inside, piece[piece != first], int(breaks.sum())


def _quoted_spans(cells: pl.Series, places: NDArray[np.uint32]) -> tuple[Rows, Rows]:
    """For every piece of the quoted fields that begin among these: the field's first, and itself.

    A piece with an odd number of quotes closes the open field, or opens one if it begins with a
    quote. So in each run of such pieces that begin with one, the first, third and so on open.
    """
    begins = cells.str.starts_with('"').to_numpy(writable=True)
    odd = np.flatnonzero(cells.str.count_matches('"', literal=True).to_numpy() % 2)
    turn = np.arange(len(odd))
    opens = np.flatnonzero((turn - np.maximum.accumulate(np.where(begins[odd], -1, turn))) % 2)
    ends = places.copy()
    ends[odd[opens]] = places[odd.take(opens + 1, mode="clip")]
    begins[1:] &= places[1:] > np.maximum.accumulate(ends)[:-1]
    sizes = (ends - places + 1)[begins].astype(np.int64)
    first = places[begins].astype(np.int64).repeat(sizes)
    return first, first + np.arange(len(first)) - (sizes.cumsum() - sizes).repeat(sizes)
