import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, inspect, select, text

from kgmodels_migrations import schema
from kgmodels_store.tables import AliasMove, Base
from tests.support.rows import claim, queue_runs, stored_run

LATER = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9999", {newest!r}
def upgrade():
    op.create_table("later", sa.Column("id", sa.Integer))
    {then}
"""


def with_later_migration(tmp_path, then="pass"):
    scripts = shutil.copytree(schema.SCRIPTS, tmp_path / "scripts")
    newest = max(scripts.glob("versions/[0-9]*.py")).name[:4]
    (scripts / "versions/9999_later.py").write_text(LATER.format(newest=newest, then=then))
    return scripts


def test_the_migrations_make_exactly_the_tables(database):
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def fill(connection):
    """A row in every empty table, each belonging to the first dataset, run and artifact."""
    samples = {int: 1, float: 0.5, str: "queued", bool: False, bytes: b"\0\xff"}
    (tables := MetaData()).reflect(connection)
    for table in tables.sorted_tables:
        if connection.execute(select(table)).first() is None:
            columns = [column for column in table.c if column is not table.autoincrement_column]
            row = {c.name: samples.get(c.type.python_type, {"dim": 4}) for c in columns}
            connection.execute(table.insert(), row)
    return [table for table in tables.sorted_tables if table.name != "alembic_version"]


def test_a_filled_database_of_the_first_schema_keeps_every_value(empty_database):
    database = empty_database
    database.prepare_file()
    with database.writer.begin() as connection:
        command.upgrade(schema.alembic_config(connection), "0001")
        tables = fill(connection)
        history = next(table for table in tables if table.name == "alias_moves")
        tables.remove(history)  # It names its dataset now, in place of a version's id.
        before = [connection.execute(select(table)).all() for table in tables]
    assert all(before)
    schema.upgrade(database)
    with database.engine.connect() as connection:
        assert [connection.execute(select(table)).all() for table in tables] == before
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        assert connection.execute(select(AliasMove)).all() == [
            (1, "queued", "queued", 1, 0.5, None, "set")
        ]
    run = stored_run(database, 1)
    assert (run.sweep_id, run.trial, run.pruned, run.prunable) == (None, None, False, False)
    assert queue_runs(database) == [2]
    assert claim(database).id == 1


def test_many_may_migrate_at_once(empty_database):
    with pytest.raises(schema.SchemaError, match="kgmodels migrate"):
        schema.require_current(empty_database)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(schema.upgrade, [empty_database] * 4))
    schema.require_current(empty_database)


def test_an_upgrade_backs_sqlite_up_and_older_code_then_refuses_the_database(database, tmp_path):
    queue_runs(database, 3)
    schema.upgrade(database, with_later_migration(tmp_path))
    for use in (schema.upgrade, schema.require_current):
        with pytest.raises(schema.SchemaError, match="newer kgmodels"):
            use(database)
    if database.file:
        with closing(sqlite3.connect(tmp_path / "kgmodels.before-9999.sqlite")) as copy:
            assert copy.execute("SELECT count(*) FROM runs").fetchone() == (3,)
            assert not copy.execute("SELECT * FROM sqlite_master WHERE name = 'later'").fetchall()


def test_a_failed_migration_changes_nothing(database, tmp_path):
    queue_runs(database)
    scripts = with_later_migration(tmp_path, then="op.execute('DELETE FROM runs'); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        schema.upgrade(database, scripts)
    schema.require_current(database)
    assert not inspect(database.engine).has_table("later")
    with database.read() as session:
        assert session.scalar(text("SELECT count(*) FROM runs")) == 1
