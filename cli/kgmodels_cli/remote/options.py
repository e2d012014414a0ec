"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

DATASET_HELP = "A name, for its newest version; NAME@VERSION; or an id."
FILES = "Reading files"


def flag(name: str, help: str, *short: str) -> Any:
    """Without the empty metavar, help would show the flag as taking a value."""
    return Option(name, *short, help=help, metavar="")


def repeated(name: str, help: str, panel: str | None = None) -> Any:
    return Option(
        name, help=f"{help} Repeat it for several.", metavar="<str>", rich_help_panel=panel
    )


Dataset = Annotated[str, Argument(help=DATASET_HELP)]
OnlyDataset = Annotated[str | None, Option("--dataset", "-d", help=DATASET_HELP)]
Run = Annotated[str, Argument(help="A run's id, an alias, or DATASET:ALIAS.")]
AnsweringRun = Annotated[
    str | None, Option(help="An id or an alias. By default the champion, else the leader.")
]
Limit = Annotated[int, Option("--limit", "-n", min=1, help="The most rows to show.")]
Detach = Annotated[bool, flag("--detach", "Submit it, and do not wait.")]
WithRuns = Annotated[bool, flag("--with-runs", "Delete its runs too.")]

Split = Annotated[Literal["valid", "test"], Option(help="Which held-out triples.")]
Protocol = Annotated[
    Literal["filtered", "raw", "typed", "listed"],
    Option(
        help="raw counts other true answers as competitors. typed ranks among entities of the "
        "right type, and listed among a run's rank_among."
    ),
]
Side = Annotated[Literal["both", "head", "tail"], Option(help="Which end is ranked.")]
OnlyModel = Annotated[str | None, Option(help="Only runs of this model.")]
OnlyTag = Annotated[str | None, Option(help="Only runs with this tag.")]
CreatedBy = Annotated[str | None, Option(help="Only by this token's name, or local user.")]

ConfigFile = Annotated[
    Path | None, Option("--config", "-c", help="YAML or TOML with the same keys, or a run's JSON.")
]
Recipe = Annotated[str | None, Option(help="A named configuration; see `kgmodels models`.")]
Seeds = Annotated[
    str | None, Option(help="Repeat with this many seeds, or with those listed, as in 1,2,3.")
]
Device = Annotated[Literal["auto", "cpu", "cuda"] | None, Option(help="By default auto.")]
Tags = Annotated[list[str] | None, repeated("--tag", "A word to filter by.")]
Notes = Annotated[str | None, Option(help="Free text to keep with the run.")]

Entities = Annotated[
    Path | None, Option(help="A table of id, label and description.", rich_help_panel=FILES)
]
Columns = Annotated[
    str | None,
    Option(help="The head, relation and tail columns, with commas.", rich_help_panel=FILES),
]
Replace = Annotated[
    bool, flag("--replace", "Store the graph even if its name is in use for an unrelated one.")
]

Candidates = Annotated[list[str] | None, repeated("--candidate", "Consider only this answer.")]
Force = Annotated[bool, flag("--force", "Replace the file if it exists.")]
