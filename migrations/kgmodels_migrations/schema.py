"""Bring a database up to this version of the code, or say why that cannot be done."""

import logging
from contextlib import nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, func, select

from kgmodels.errors import KgmodelsError
from kgmodels_store.storage import backup
from kgmodels_store.storage.database import Database

SCRIPTS = Path(__file__).parent
ADVISORY_LOCK = int.from_bytes(b"kgmodels")

log = logging.getLogger(__name__)


class SchemaError(KgmodelsError):
    """The database and the code are of different versions."""


def upgrade(database: Database, scripts: Path = SCRIPTS) -> None:
    """Apply the missing migrations in one transaction. Safe to start many times at once."""
    with FileLock(f"{database.file}.lock") if database.file else nullcontext():
        database.prepare_file()
        with database.writer.begin() as connection:
            if not database.file:
                connection.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK)))
            found, newest = _versions(connection, scripts)
            if found == newest:
                return
            if database.file and found:
                copy = database.file.with_suffix(f".before-{newest}.sqlite")
                copy.unlink(missing_ok=True)  # Left by a try that failed, and changed nothing.
                backup.copy_sqlite(database, copy)
                log.info("The database is backed up in %s.", copy)
            command.upgrade(alembic_config(connection, scripts), "head")


def require_current(database: Database) -> None:
    with database.engine.connect() as connection:
        found, newest = _versions(connection, SCRIPTS)
    if found != newest:
        raise SchemaError(
            "The database is empty or older than this kgmodels. Check KGMODELS_DATABASE_URL, "
            "and run `kgmodels migrate` or start `kgmodels serve` first."
        )


def alembic_config(connection: Connection, scripts: Path = SCRIPTS) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


def _versions(connection: Connection, scripts: Path) -> tuple[str | None, str]:
    known = [script.revision for script in ScriptDirectory(scripts).walk_revisions()]
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and found not in known:
        raise SchemaError(
            f"The database has schema {found}, from a newer kgmodels; this one knows up to "
            f"{known[0]}. Upgrade kgmodels, or restore a backup."
        )
    return found, known[0]
