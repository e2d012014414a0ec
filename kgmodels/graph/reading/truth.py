"""A column that marks each triple as true or false, as files for triple classification have."""

import polars as pl

from kgmodels.graph.reading.headers import plain
from kgmodels.graph.reading.tables import Table
from kgmodels.graph.wording import quote

TRUE = ["+", "true", "t", "yes", "y", "positive", "pos"]
FALSE = ["-", "false", "f", "no", "n", "negative", "neg"]
AFFIRMING = {"label", "labels", "truth", "groundtruth", "true", "valid", "correct", "positive"}
AFFIRMING |= {"y", "class", "target", "gold", "fact", "exists", "verdict"}
NEGATING = {"negated", "negative", "false"}


def false_rows(table: Table, header: list[str] | None, position: int) -> pl.Series | None:
    """Which rows this column marks as false, or None if it is not such a column."""
    word = plain(header[position]).removeprefix("is") if header else None
    if header and word not in AFFIRMING | NEGATING:
        return None
    rows = table.select({"mark": position})
    numbers = rows["mark"].cast(pl.Float64, strict=False)
    is_other_number = (numbers.is_finite() & ~numbers.is_in([1.0, 0.0, -1.0])).fill_null(False)
    if is_other_number.any():  # It holds weights or classes.
        return None
    marks = rows["mark"].str.to_lowercase()
    true = marks.is_in(TRUE) | numbers.eq_missing(1)
    if word in NEGATING:
        return true
    false = marks.is_in(FALSE) | numbers.eq_missing(0) | numbers.eq_missing(-1)
    unclear = rows.filter(~(true | false))
    if unclear.is_empty():
        return false
    if len(unclear) == len(rows) or 2 * (unclear["mark"] != "").sum() > len(rows):
        return None  # It holds names.
    line, mark = unclear.row(0)
    raise table.error(
        line, f"column {position + 1} marks rows as true or false, but here it has {quote(mark)}."
    )
