"""Tokens are managed on the server, by whoever may open its database."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from kgmodels_cli import terminal
from kgmodels_cli.opening import Home, opened
from kgmodels_cli.remote.command import Json, print_json
from kgmodels_cli.remote.options import flag

app = typer.Typer(help="Create, list and revoke access tokens.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    read_only: Annotated[bool, flag("--read-only", "Allow no changes.")] = False,
    home: Home = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    with opened(home, migrated=True) as (settings, database), database.write() as session:
        from kgmodels_store import actor, tokens

        was_required = tokens.are_required(session, settings)
        with actor.acting_as(actor.local_user()):
            secret = tokens.create(session, name, can_write=not read_only)
        if not was_required and tokens.are_required(session, settings):
            terminal.say("From now on every request needs a token, also from this machine.")
    typer.echo(secret)


@app.command("list")
def list_all(home: Home = None, as_json: Json = False) -> None:
    """Print each token's id, rights, date and name."""
    with opened(home, migrated=True) as (_, database), database.read() as session:
        from kgmodels_store import tokens

        rows = [
            {
                "id": token.id,
                "rights": "read-write" if token.can_write else "read-only",
                "created": datetime.fromtimestamp(token.created_at, UTC).date(),
                "name": token.name,
            }
            for token in tokens.listing(session)
        ]
    if as_json:
        print_json(rows)
    else:
        for row in rows:
            typer.echo("\t".join(terminal.escaped(str(value)) for value in row.values()))


@app.command()
def revoke(id: Annotated[int, typer.Argument(min=1, max=2**31 - 1)], home: Home = None) -> None:
    """Refuse this token from the next request on."""
    with opened(home, migrated=True) as (_, database), database.write() as session:
        from kgmodels_store import actor, tokens

        with actor.acting_as(actor.local_user()):
            tokens.revoke(session, id)
    typer.echo(f"Token {id} is revoked.")
