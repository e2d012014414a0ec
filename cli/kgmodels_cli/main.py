"""The `kgmodels` command. Commands import what they need, so that `--help` is instant."""

import typer

from kgmodels_cli import operating, tokens

app = typer.Typer(
    help="Train, compare and serve knowledge-graph link prediction models.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(operating.app)
app.add_typer(tokens.app, name="token")
