from typing import TYPE_CHECKING, Annotated

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import graphs, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import table

if TYPE_CHECKING:
    from kgmodels_client import Client

group = typer.Typer(help="Name runs. The champion answers predictions by default.")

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
def set_alias(client: "Client", alias: Name, run: options.Run) -> Report:
    """Point an alias at a succeeded run."""
    found = client.aliases.set(alias, run)
    return Report(
        found, [f"{found.name} is now run {found.run_id}, of version {found.dataset_version}."]
    )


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
    rows = ({"since": move.at, "run": move.run_id or "removed"} for move in moves)
    return Report(moves, table(rows, f"{alias} has never been set."))


def _holder(client: "Client", alias: str) -> str:
    """The one dataset that has, or once had, this alias."""
    holders = [name for name in graphs.dataset_names(client) if client.aliases.history(alias, name)]
    if len(holders) > 1:
        raise KgmodelsError(f"{', '.join(holders)} all know {alias}. Choose one with --dataset.")
    if not holders:
        raise KgmodelsError(f"No dataset has the alias {alias!r}.")
    return holders[0]
