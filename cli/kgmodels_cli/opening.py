"""What every command that opens the database begins with."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.terminal import fail

if TYPE_CHECKING:
    from kgmodels_store.settings import Settings
    from kgmodels_store.storage.database import Database

Home = Annotated[
    Path | None,
    typer.Option(help="The data folder. By default KGMODELS_HOME, else your user data folder."),
]


@contextmanager
def configured(home: Path | None = None) -> Iterator["Settings"]:
    """The settings. A fault that the user can mend ends in one line."""
    if not find_spec("kgmodels_store"):
        fail("Only the client is installed here. To run a service, install the whole of kgmodels.")
    from pydantic import ValidationError

    from kgmodels_store.settings import Settings

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for package in ("cli", "migrations", "store", "worker"):
        logging.getLogger(f"kgmodels_{package}").setLevel(logging.INFO)
    # Checkpoints pass through the temporary folder, and /tmp is often held in memory.
    os.environ.setdefault("TMPDIR", "/var/tmp")
    if home:
        os.environ["KGMODELS_HOME"] = str(home)  # Workers and jobs read their settings from here.
    try:
        settings = Settings()
    except ValidationError as error:
        fail("; ".join(f"KGMODELS_{e['loc'][0]}".upper() + f": {e['msg']}" for e in error.errors()))
    try:
        yield settings
    except (KgmodelsError, OSError) as error:
        fail(str(error))


@contextmanager
def opened(home: Path | None, *, migrated: bool = False) -> Iterator[tuple["Settings", "Database"]]:
    """The settings and the database. With `migrated`, it must be at this version."""
    with configured(home) as settings:
        from sqlalchemy.exc import ArgumentError, DBAPIError

        from kgmodels_store.storage.database import Database

        try:
            database = Database(settings)
        except (ArgumentError, OSError) as error:
            fail(f"Check KGMODELS_DATABASE_URL and the data folder. {error}")
        try:
            if migrated:
                from kgmodels_migrations import schema

                schema.require_current(database)
            yield settings, database
        except (DBAPIError, sqlite3.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).split())
            fail(f"The database cannot be used: {cause}")
        finally:
            database.close()
