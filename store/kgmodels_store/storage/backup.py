import sqlite3
from contextlib import closing
from pathlib import Path

from kgmodels_store.errors import ConflictError
from kgmodels_store.storage.database import Database


def copy_sqlite(database: Database, target: Path) -> None:
    """Write a consistent copy of the database, which may be in use, for its owner's eyes only."""
    if database.file is None:
        raise ConflictError("This database is PostgreSQL. Back it up with pg_dump.")
    if not database.file.exists():
        raise ConflictError(f"There is no database at {database.file}. Check --home.")
    if target.exists():
        raise ConflictError(f"{target} exists already. Choose another name.")
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with closing(sqlite3.connect(database.file)) as live, closing(sqlite3.connect(partial)) as copy:
        live.backup(copy)
    partial.rename(target)
