"""Two processes that want to write to one SQLite file."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError

from kgmodels_migrations import schema
from kgmodels_store.settings import Settings
from kgmodels_store.storage import revision
from kgmodels_store.storage.database import Database


@pytest.fixture
def contended(tmp_path, monkeypatch):
    """A database, and the connection that holds its write lock."""
    monkeypatch.setattr("kgmodels_store.storage.database.SQLITE_WAIT_SECONDS", 2)
    with closing(Database(Settings(home=tmp_path, database_url=None))) as database:
        database.prepare_file()
        with closing(sqlite3.connect(database.file, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield database, other


def test_a_waiting_writer_keeps_starting_afresh_and_takes_the_first_gap(contended):
    (database, other), tries = contended, []

    @event.listens_for(database.engine, "before_cursor_execute")
    def let_go_at_the_fifth(_connection, _cursor, statement, *_):
        if statement == "BEGIN IMMEDIATE":
            tries.append(statement)
            if len(tries) == 5:
                other.rollback()

    with database.write() as session:
        assert session.scalar(text("PRAGMA busy_timeout")) == 2000
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE")
    assert len(tries) == 5


def test_a_writer_gives_up_in_the_end_and_can_try_again(contended):
    database, other = contended
    with pytest.raises(OperationalError, match="locked"), database.write() as session:
        session.execute(text("SELECT 1"))
    other.rollback()
    with database.write() as session:
        assert session.scalar(text("SELECT 1")) == 1


@pytest.mark.parametrize("transaction", ["read", "write"])
def test_rows_left_unread_do_not_hold_a_connection_in_the_past(contended, transaction):
    database, other = contended
    other.rollback()
    schema.upgrade(database)
    other.execute("INSERT INTO revision VALUES (2, 0), (3, 0)")
    with getattr(database, transaction)() as session:
        unread = session.execute(text("SELECT number FROM revision"))
    other.execute("UPDATE revision SET number = 7")
    assert database.engine.pool.checkedin() == 1
    assert revision.current(database) == 7
    with database.write() as session:
        session.execute(text("UPDATE revision SET number = 8"))
    del unread
