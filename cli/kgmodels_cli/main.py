"""The `kgmodels` command. Commands import what they need, so that `--help` is instant."""

import gc
from typing import Annotated

import typer

from kgmodels_cli import operating, sample, tokens
from kgmodels_cli.remote import (
    activity,
    aliases,
    asking,
    datasets,
    exploring,
    exports,
    facts,
    publishing,
    rankings,
    retraining,
    reviews,
    runs,
    service,
    storage,
    sweeps,
    training,
)
from kgmodels_cli.remote.command import Token, Url, remember

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"kgmodels {version('kgmodels')}")
        raise typer.Exit


@app.callback()
def main(
    context: typer.Context,
    url: Url = None,
    token: Token = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, metavar="", help="Print the version."),
    ] = False,
) -> None:
    """Train, compare and serve knowledge-graph link prediction models.

    Start with `kgmodels serve`, and in another terminal `kgmodels train triples.csv`.
    """
    # By default, collecting garbage takes a seventh of the time that a command's imports do.
    gc.set_threshold(10_000)
    remember(context, url=url, token=token)


def _add(panel: str, *commands: typer.Typer, **groups: typer.Typer) -> None:
    for module in commands:
        for command in module.registered_commands:
            command.rich_help_panel = panel
        app.add_typer(module)
    for name, group in groups.items():
        app.add_typer(group, name=name, rich_help_panel=panel)


_add("Train", training.app, runs.app, publishing.app, runs=runs.group, sweeps=sweeps.group)
_add("Graphs and models", sample.app, service.app, datasets=datasets.group)
_add("Compare", rankings.app, aliases=aliases.group)
_add("Ask", asking.app, exploring.app, export=exports.group)
_add("Change and review facts", facts=facts.group, reviews=reviews.group)
_add("Work as a team", activity.app, retraining.app, storage=storage.group)
_add("Run the service", operating.app, token=tokens.app)
