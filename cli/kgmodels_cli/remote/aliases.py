from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import graphs, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import facts, figure, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.schemas import Alias, Verdict

group = typer.Typer(help="Name runs. The champion answers predictions by default.")

NOT_BETTER = 3
"""An exit status of its own, so that CI can tell a refusal from a fault."""

Name = Annotated[str, typer.Argument(help="Such as champion or staging.")]


@listing(group)
def list_aliases(client: "Client", dataset: options.OnlyDataset = None) -> Report:
    """List aliases."""
    versions = {version.id: version for version in client.datasets.list()}
    names = [dataset] if dataset else sorted({version.name for version in versions.values()})
    aliases = [alias for name in names for alias in client.aliases.list(name)]
    rows = (
        {"alias": alias.name, "dataset": versions[alias.dataset_id].reference, "run": alias.run_id}
        for alias in aliases
    )
    return Report(aliases, table(rows, "There are no aliases. `kgmodels aliases set` makes one."))


@group.command("set")
@remote
def set_alias(
    client: "Client",
    alias: Name,
    run: options.Run,
    if_better: Annotated[
        bool, options.flag("--if-better", "Only if it beats the present run. Else exit with 3.")
    ] = False,
) -> Report:
    """Point an alias at a succeeded run."""
    from kgmodels_client import ServiceError

    try:
        found = client.aliases.set(alias, run, if_better=if_better)
    except ServiceError as error:
        if error.verdict is None:
            raise
        return Report({"verdict": error.verdict}, _figures(error.verdict), str(error), NOT_BETTER)
    return Report(found, [*(_figures(found.verdict) if found.verdict else ()), _now(found)])


@group.command()
@remote
def preview(client: "Client", alias: Name, run: options.Run, limit: options.Limit = 15) -> Report:
    """What would change if the alias moved to this run."""
    found = client.aliases.preview(alias, run)
    by_effect = sorted(found.relations, key=lambda row: -abs(row.contribution))
    relations = (
        {"relation": row.label, "triples": row.triples}
        | {"MRR now": figure(row.baseline_mrr), "MRR then": figure(row.mrr)}
        for row in by_effect[:limit]
    )
    questions = (
        {
            "question": f"{q.entity}, {q.relation}, ?"
            if q.asks_for == "tail"
            else f"?, {q.relation}, {q.entity}",
            "held out": q.held_out,
            "answer now": q.present_answer,
            "answer then": q.answer,
        }
        for q in found.changed_answers[:limit]
    )
    differing = f"Of {found.asked} questions, {len(found.changed_answers)} get another best answer."
    lines = [*_figures(found.verdict), "", *table(relations), "", differing, *table(questions)]
    return Report(found, lines)


@group.command()
@remote
def rollback(
    client: "Client",
    alias: Name = "champion",
    dataset: options.OnlyDataset = None,
    to: Annotated[int | None, typer.Option(help="A run from the alias's history.")] = None,
) -> Report:
    """Point an alias at the run that had it before. Done again, it goes further back."""
    found = client.aliases.rollback(alias, dataset or _holder(client, alias), to=to)
    return Report(found, [_now(found)])


@group.command()
@remote
def remove(client: "Client", alias: Name, dataset: options.OnlyDataset = None) -> Report:
    """Remove an alias. Its run and its history stay."""
    found = client.aliases.get(alias, dataset or _holder(client, alias))
    client.aliases.remove(alias, found.dataset_id)
    return Report(found, [f"{alias} no longer names run {found.run_id}."])


@group.command()
@remote
def history(client: "Client", alias: Name, dataset: options.OnlyDataset = None) -> Report:
    """Where an alias has pointed, latest first."""
    moves = client.aliases.history(alias, dataset or _holder(client, alias))
    rows = (
        {"since": move.at, "run": move.run_id or "removed"}
        | {"how": move.run_id and move.how.replace("_", " "), "by": move.created_by}
        for move in moves
    )
    return Report(moves, table(rows, f"{alias} has never been set."))


def _now(alias: "Alias") -> str:
    return f"{alias.name} is now run {alias.run_id}, of version {alias.dataset_version}."


def _figures(verdict: "Verdict") -> Iterator[str]:
    test = verdict.test
    finding = "within noise" if not test.significant else "better" if verdict.better else "worse"
    return facts(
        {
            "verdict": finding,
            "validation triples": f"{verdict.triples:,}, of version {verdict.dataset_version}",
            f"MRR of run {verdict.present_run}": figure(verdict.present_mrr),
            f"MRR of run {verdict.run}": figure(verdict.mrr),
            "difference": f"{test.difference:+.4f}",
            "95% interval": f"{test.low:+.4f} to {test.high:+.4f}",
        }
    )


def _holder(client: "Client", alias: str) -> str:
    """The one dataset that has, or once had, this alias."""
    holders = [name for name in graphs.dataset_names(client) if client.aliases.history(alias, name)]
    if len(holders) > 1:
        raise KgmodelsError(f"{', '.join(holders)} all know {alias}. Choose one with --dataset.")
    if not holders:
        raise KgmodelsError(f"No dataset has the alias {alias!r}.")
    return holders[0]
