"""Commands that set runs side by side."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import describing, graphs, options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.output_files import refuse_existing, written
from kgmodels_cli.terminal import Figure, cell, figure, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.records import Comparison, Leaderboard
    from kgmodels_client.views import View

app = typer.Typer()


@app.command()
@remote
def leaderboard(
    client: "Client",
    dataset: Annotated[
        str | None, Argument(help=f"{options.DATASET_HELP} Needed if there are several.")
    ] = None,
    sort: Annotated[
        str, Option(help="Or a test metric such as mrr or hits_at_10, or training_seconds.")
    ] = "valid_mrr",
    protocol: options.Protocol = "filtered",
    side: options.Side = "both",
    model: options.OnlyModel = None,
    tag: options.OnlyTag = None,
    search: Annotated[str | None, Option(help="Words in a run's model, tags or notes.")] = None,
    group_seeds: Annotated[
        bool, options.flag("--group-seeds", "Average runs that differ only by seed.")
    ] = False,
    limit: options.Limit = 50,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write every row to a .csv, .md or .tex file.")
    ] = None,
    force: options.Force = False,
) -> Report:
    """Rank a dataset's succeeded runs."""
    dataset = dataset or _only_dataset(client)
    view: View = {"sort": sort, "protocol": protocol, "side": side, "group_seeds": group_seeds}
    view |= {"model": model, "tag": tag, "search": search}
    if output:
        refuse_existing(output, force)
        return written(client.export.leaderboard(dataset, output, **view))
    board = client.standings(dataset, limit=limit, **view)
    return Report(board, _ranked(board))


@app.command()
@remote
def compare(
    client: "Client",
    runs: Annotated[list[str], Argument(help="Ids or aliases. The first is the baseline.")],
    split: options.Split = "test",
    protocol: options.Protocol = "filtered",
    side: options.Side = "both",
    group_seeds: Annotated[
        bool, options.flag("--group-seeds", "Each run stands for all its seeds.")
    ] = False,
) -> Report:
    """Show which settings differ, and whether runs differ by more than noise."""
    comparison = client.compare(
        runs, split=split, protocol=protocol, side=side, group_seeds=group_seeds
    )
    return Report(comparison, _compared(comparison, split))


def _only_dataset(client: "Client") -> str:
    names = graphs.dataset_names(client)
    if len(names) != 1:
        raise KgmodelsError(f"Name a dataset. There are: {', '.join(names) or 'none yet'}.")
    return names[0]


def _ranked(board: "Leaderboard") -> Iterator[str]:
    if board.inductive:
        yield "This dataset is inductive: test is ranked from its inference graph."
    rows = (
        {
            "run": entry.group.runs if entry.group else entry.id,
            "model": entry.model + " with text" * entry.reads_text,
            "recipe": None if entry.recipe == "default" else entry.recipe,
            "origin": None if entry.origin == "trained" else entry.origin,
            "dim": entry.dim,
            "valid MRR": figure(entry.valid_mrr, entry.group.valid_mrr if entry.group else None),
            **describing.metrics(entry.test, entry.group.test if entry.group else None, "test"),
            **describing.classification(
                entry.classification, entry.group.classification if entry.group else None
            ),
            "seconds": figure(entry.training_seconds, digits=1),
            "tags": ["champion"] * entry.champion + entry.tags,
        }
        for entry in board.items
    )
    yield from table(rows, "No such run has succeeded yet.")
    if board.total > len(board.items):
        yield f"{len(board.items):,} of {board.total:,} rows. --limit shows more."
    if board.warning:
        yield f"Warning: {board.warning}"


def _compared(comparison: "Comparison", split: str) -> Iterator[str]:
    groups = {run.id: group for run, group in zip(comparison.runs, comparison.groups, strict=True)}
    titles = [f"runs {cell(group.runs)}" if group else f"run {id}" for id, group in groups.items()]
    yield from table(
        {"setting": setting.name, **dict(zip(titles, map(cell, setting.values), strict=True))}
        for setting in comparison.settings
    )
    yield ""
    yield from table(
        {
            "run": group.runs if (group := groups[challenger.run]) else challenger.run,
            f"{split} MRR": figure(challenger.mrr, group.deviation.mrr if group else None),
            f"against {titles[0]}": Figure(f"{challenger.test.difference:+.4f}"),
            "95% interval": f"{challenger.test.low:+.4f} to {challenger.test.high:+.4f}",
            "p": Figure(f"{challenger.test.p_value:.2g}"),
            "verdict": ("better" if challenger.test.difference > 0 else "worse")
            if challenger.test.significant
            else "within noise",
        }
        for challenger in comparison.challengers
    )
    yield from table(
        {"self-reported": f"run {run.id}"} | {name: figure(v) for name, v in run.reported.items()}
        for run in comparison.runs
        if run.reported
    )
    yield from comparison.untested
