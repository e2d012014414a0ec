from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from kgmodels.errors import ConfigError
from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import Figure, figure, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.schemas import RunSpace

group = typer.Typer(help="See what takes the space, and free old or poor runs' models.")


@listing(group)
def usage(client: "Client") -> Report:
    """The space that each dataset takes, and the largest runs."""
    found = client.storage.usage()
    rows = (
        {"dataset": each.dataset} | {kind: _size(size) for kind, size in each if kind != "dataset"}
        for each in found.datasets
    )
    return Report(found, [*table(rows, "Nothing is stored."), "", *_runs(found.runs)])


@group.command()
@remote
def free(
    client: "Client",
    older_than: Annotated[
        float | None, Option(min=0, metavar="<days>", help="Only runs that ended this long ago.")
    ] = None,
    keep_best: Annotated[
        int | None, Option(min=0, help="Keep this many of each version, by validation MRR.")
    ] = None,
    dataset: Annotated[
        str | None, Option("--dataset", "-d", help="A name, for all its versions; NAME@VERSION.")
    ] = None,
    dry_run: Annotated[bool, options.flag("--dry-run", "Only show what would be freed.")] = False,
) -> Report:
    """Delete the models and states of runs that meet every option given. Their metrics stay.

    A run that has an alias, or that something needs, is never touched.
    """
    if older_than is None and keep_best is None:
        raise ConfigError("Say which runs: give --older-than DAYS, --keep-best N, or both.")
    freed = client.storage.free(
        dataset, older_than_days=older_than, keep_best=keep_best, dry_run=dry_run
    )
    count = f"{len(freed.runs)} run{'s' * (len(freed.runs) != 1)}"
    summary = f"{'This would free' if dry_run else 'Freed'} {_size(freed.size)}, of {count}."
    return Report(freed, [*_runs([*freed.runs, *freed.kept]), summary])


def _runs(runs: Sequence["RunSpace"]) -> Iterator[str]:
    return table(
        {"run": run.run_id, "dataset": f"{run.dataset}@{run.dataset_version}", "model": run.model}
        | {"valid MRR": figure(run.valid_mrr), "ended": run.finished_at, "size": _size(run.size)}
        | {"kept because": run.kept_because}
        for run in runs
    )


def _size(size: int) -> Figure:
    from rich.filesize import decimal

    return Figure(decimal(size))
