from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.terminal import table

if TYPE_CHECKING:
    from kgmodels_client import Client

app = typer.Typer()


@app.command()
@remote
def activity(
    client: "Client",
    dataset: Annotated[str | None, Option("--dataset", "-d", help="A dataset's name.")] = None,
    created_by: options.CreatedBy = None,
    action: Annotated[str | None, Option(help="Such as run.deleted, or run for all.")] = None,
    run: Annotated[int | None, Option(help="Only about this run, even a deleted one.")] = None,
    since: Annotated[datetime | None, Option(metavar="<date>", help="In local time.")] = None,
    limit: options.Limit = 50,
) -> Report:
    """Who changed or deleted what, newest first."""
    lines = client.activity.list(
        dataset, created_by=created_by, action=action, run=run, since=since, limit=limit
    )
    rows = (
        {"when": line.at, "who": line.created_by, "action": line.action, "what": line.summary}
        for line in lines
    )
    return Report(lines, table(rows, "Nothing of the kind has happened."))
