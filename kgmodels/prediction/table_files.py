"""Tables as files for other programs. The command line uses this, so it imports no torch."""

from os import PathLike
from pathlib import Path
from typing import IO, Literal

import polars as pl

from kgmodels.errors import QueryError
from kgmodels.graph import formulas
from kgmodels.prediction.workbooks import write_workbook

Format = Literal["csv", "tsv", "parquet", "xlsx"]
FORMATS: tuple[Format, ...] = ("csv", "tsv", "parquet", "xlsx")


def write_table(
    table: pl.DataFrame, target: str | PathLike[str] | IO[bytes], format: Format | None = None
) -> None:
    """Write by `format`, or by a path's extension. Text cannot run in a spreadsheet."""
    if isinstance(target, str | PathLike):
        suffix = Path(target).suffix.lower()
        format = format or next((known for known in FORMATS if suffix == f".{known}"), None)
    if format not in FORMATS:
        raise QueryError("Name the file .csv, .tsv, .parquet or .xlsx.")
    file = Path(target) if isinstance(target, str | PathLike) else target
    if format == "parquet":
        table.write_parquet(file)
        return
    if isinstance(table.schema.get("vector"), pl.Array):
        columns = [f"v{position}" for position in range(table["vector"].arr.len()[0])]
        table = table.with_columns(pl.col("vector").arr.to_struct(columns)).unnest("vector")
    if format == "xlsx":
        write_workbook(table, file)
        return
    text = formulas.escape(pl.col(pl.String))
    # Unlike Polars' own quoting, this covers the semicolon, which splits CSV in much of the world.
    special = r'["\t\r\n]' if format == "tsv" else r'["\t\r\n,;]'
    text = text.str.replace_all('"', '""').str.replace(f"(?s)^.*{special}.*$", '"$0"')
    separator = "\t" if format == "tsv" else ","
    # The header is text too: attributes have the names that users gave them.
    header = pl.DataFrame({"name": table.columns}).select(text)["name"]
    written = table.with_columns(text).rename(dict(zip(table.columns, header, strict=True)))
    written.write_csv(file, separator=separator, quote_style="never")
