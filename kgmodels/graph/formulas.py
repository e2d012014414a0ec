"""Keeping text from running as a formula in a spreadsheet, in a way that reading can undo.

An apostrophe goes wherever a cell might begin: where spreadsheets split on semicolons, they do so
inside quotes too. Text that has one there already gets another, so no two names become one.
"""

import polars as pl

_CELL_START = r"(^|[;\n])"
_FORMULA = r"""(['"\s]*[=+\-@＝＋－＠])"""  # noqa: RUF001


def escape(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_CELL_START + _FORMULA, "$1'$2")


def unescape(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(f"{_CELL_START}'{_FORMULA}", "$1$2")


def is_escaped(cells: pl.Series) -> bool:
    """Whether a table's apostrophes were put there by `escape`, which leaves no formula bare."""
    if not cells.str.contains(f"{_CELL_START}'{_FORMULA}").any():
        return False
    bare = cells.filter(cells.str.contains(r"^[=+\-@]"))
    return not bare.cast(pl.Float64, strict=False).has_nulls()
