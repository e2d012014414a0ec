"""Draft the next migration from the tables: `python -m kgmodels_migrations "Add sweeps"`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command

from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database

with TemporaryDirectory() as home:
    database = Database(Settings(home=Path(home), database_url=None))
    number = len(list(schema.SCRIPTS.glob("versions/[0-9]*.py"))) + 1
    with database.writer.begin() as connection:
        config = schema.alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04}")
