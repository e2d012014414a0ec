"""The files that commands write. None is replaced without `--force`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from kgmodels.errors import KgmodelsError
from kgmodels.prediction.shortlist_formats import format_of
from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class ShortlistOutput:
    shortlist: Annotated[
        Path | None,
        Option(
            help="Write a .xlsx, .csv, .tsv or .parquet file with types, paths and reviews; or the "
            "new facts, as .nt or as a .zip for Neo4j."
        ),
    ] = None
    force: options.Force = False

    def __post_init__(self) -> None:
        refuse_existing(self.shortlist, self.force)
        if self.shortlist:
            format_of(self.shortlist)


@dataclass(frozen=True, kw_only=True)
class TableOutput:
    """Where a table goes instead of the terminal. It is checked before the work, which is slow."""

    path: Annotated[
        Path | None, Option("--output", "-o", help="Write a .csv, .tsv or .parquet file.")
    ] = None
    force: options.Force = False

    def __post_init__(self) -> None:
        refuse_existing(self.path, self.force)
        if self.path and self.path.suffix.lower() not in (".csv", ".tsv", ".parquet"):
            raise KgmodelsError("Name the file .csv, .tsv or .parquet.")


@dataclass(frozen=True, kw_only=True)
class AnswerOutput(TableOutput, ShortlistOutput):
    def __post_init__(self) -> None:
        if self.path and self.shortlist:
            raise KgmodelsError("Give either --output or --shortlist, not both.")
        TableOutput.__post_init__(self)
        ShortlistOutput.__post_init__(self)


def saved(frame: "pl.DataFrame", file: Path) -> Report:
    from kgmodels.prediction.table_files import write_table

    file.parent.mkdir(parents=True, exist_ok=True)
    write_table(frame, file)
    return written(file)


def refuse_existing(file: Path | None, force: bool) -> None:
    if file and file.exists() and not force:
        raise KgmodelsError(f"{file} exists already. Name another file, or add --force.")


def written(path: Path) -> Report:
    return Report({"path": path}, [f"Wrote {path}."])
