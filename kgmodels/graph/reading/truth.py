"""A column that marks each triple as true or false, as files for triple classification have."""

import polars as pl

from kgmodels.graph.reading.headers import plain
from kgmodels.graph.reading.tables import Table
from kgmodels.graph.wording import quote

TRUE = ["1", "+1", "1.0", "+", "true", "t", "yes", "y", "positive", "pos"]
FALSE = ["0", "-1", "0.0", "-1.0", "-", "false", "f", "no", "n", "negative", "neg"]
AFFIRMING = {"label", "labels", "truth", "groundtruth", "true", "valid", "correct", "positive"}
AFFIRMING |= {"y", "class", "target", "gold", "fact", "exists", "verdict"}
NEGATING = {"negated", "negative", "false"}


def false_rows(table: Table, header: list[str] | None, position: int) -> pl.Series | None:
    """Which rows this column marks as false, or None if it is not such a column."""
    word = plain(header[position]).removeprefix("is") if header else None
    if header and word not in AFFIRMING | NEGATING:
        return None
    rows = table.select({"mark": position})
    marks = rows["mark"].str.to_lowercase()
    if word in NEGATING:
        return marks.is_in(TRUE)
    unclear = rows.filter(~marks.is_in(TRUE + FALSE))
    if unclear.is_empty():
        return marks.is_in(FALSE)
    # Other numbers make it a column of weights or classes, and mostly other words one of names.
    numbers = unclear["mark"].cast(pl.Float64, strict=False).is_not_null()
    if numbers.any() or len(unclear) == len(rows) or 2 * (unclear["mark"] != "").sum() > len(rows):
        return None
    line, mark = unclear.row(0)
    raise table.error(
        line, f"column {position + 1} marks rows as true or false, but here it has {quote(mark)}."
    )
