from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.terminal import facts

if TYPE_CHECKING:
    from kgmodels_client import Client

app = typer.Typer()


def _amount(text: str) -> float:
    is_share = text.endswith("%")
    number = float(text.removesuffix("%"))
    if is_share and not 0 < number < 100:
        raise typer.BadParameter("a share must be above 0% and below 100%")
    return number / 100 if is_share else number


@app.command()
@remote
def retraining(
    client: "Client",
    dataset: Annotated[str, Argument(help="A dataset's name.")],
    after: Annotated[
        float | None,
        Option(parser=_amount, metavar="<amount>", help="Facts added or removed: 500, or 5%."),
    ] = None,
    no_promote: Annotated[
        bool, options.flag("--no-promote", "Leave the champion, even if the new run is better.")
    ] = False,
    off: Annotated[bool, options.flag("--off", "Stop retraining.")] = False,
) -> Report:
    """Retrain a dataset's champion after so much change. With no option, show how that stands."""
    if off and after is not None:
        raise typer.BadParameter("give --after or --off, not both")
    if no_promote and after is None:
        raise typer.BadParameter("--no-promote goes with --after")
    if off:
        client.retraining.remove(dataset)
    elif after is not None:
        client.retraining.set(dataset, after, promote=not no_promote)
    found = client.retraining.get(dataset)
    shown: dict[str, object] = {"dataset": found.dataset, "retraining": found.status}
    if found.after:
        shown["after"] = f"{100 * found.after:g}%" if found.after < 1 else f"{found.after:,.0f}"
        shown |= {"promotes": "if better" if found.promote else "no", "set by": found.created_by}
    return Report(found, facts(shown))
