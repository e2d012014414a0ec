"""A table as an Excel workbook, in which every text is a text cell."""

from pathlib import Path
from typing import IO

import polars as pl
from xlsxwriter import Workbook

from kgmodels.errors import QueryError

_MOST_ROWS = 2**20 - 1
_WIDEST = 60


def write_workbook(table: pl.DataFrame, file: Path | IO[bytes]) -> None:
    if len(table) > _MOST_ROWS:
        raise QueryError(f"A workbook holds at most {_MOST_ROWS:,} rows. Write Parquet instead.")
    with Workbook(file, {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        for place, column in enumerate(table):
            texts = column.drop_nulls() if column.dtype == pl.String else ()
            width = max([len(column.name) + 2, *map(len, texts)]) + 2
            style = {"valign": "top", "text_wrap": width > _WIDEST}
            number = {"num_format": "0.0%"} if column.name == "confidence" else {}
            sheet.set_column(place, place, min(width, _WIDEST), book.add_format(style | number))
            sheet.write_string(0, place, column.name, book.add_format({"bold": True}))
            for row, value in enumerate(column, 1):
                # `write` would take "{=…}" for a formula, and `write_string` "<r>…</r>" for XML.
                if not isinstance(value, str):
                    sheet.write(row, place, value)
                elif value.startswith("<r>"):
                    sheet.write_rich_string(row, place, value[0], value[1], value[2:])
                else:
                    sheet.write_string(row, place, value)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), table.width - 1)
