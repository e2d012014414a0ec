"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session
from tenacity import Retrying, retry_if_exception, stop_after_delay

from kgmodels.errors import KgmodelsError
from kgmodels_store.settings import MIB, Settings

POSTGRESQL_DEFAULTS = {"connect_timeout": "5", "tcp_user_timeout": "30000"}
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""
SQLITE_WAIT_SECONDS = 60
SQLITE_PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = FAST",  # Some builds would overwrite every page of a deleted checkpoint.
    f"journal_size_limit = {64 * MIB}",
)


class Database:
    def __init__(self, settings: Settings) -> None:
        if settings.database_url:
            url = make_url(settings.database_url.get_secret_value())
        else:
            url = URL.create("sqlite", database=str(settings.private_file("kgmodels.sqlite")))
        backend = url.get_backend_name()
        is_sqlite = backend == "sqlite" and url.database not in (None, "", ":memory:")
        if not is_sqlite and backend not in ("postgresql", "postgres"):
            raise ArgumentError("It must be postgresql://USER@HOST/DATABASE or sqlite:///FILE.")
        self.file = Path(str(url.database)) if is_sqlite else None
        """The SQLite file; None on PostgreSQL."""
        self.notice = Path(f"{self.file.resolve()}-revision") if self.file else None
        """Where changes to the SQLite file are announced: see `revision`."""
        if self.file:
            self.engine = _sqlite_engine(url)
            self._reader = self.engine
        else:
            self.engine = _postgresql_engine(url)
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
        self.writer: Engine = self.engine.execution_options(writes=True)
        # SQLite's waiters poll, so among many threads one could starve. These queue instead.
        self._turn = threading.Lock() if self.file else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One unchanging view of the database."""
        with Session(self._reader) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. Keep it short: on SQLite every other writer waits for it."""
        session = Session(self.writer, expire_on_commit=False, info={"notice": self.notice})
        with self._turn, session, session.begin():
            yield session

    def prepare_file(self) -> None:
        """Set what a SQLite file remembers. Auto-vacuum can be chosen only while it is empty."""
        if self.file:
            self.file.touch(mode=0o600)
            with closing(sqlite3.connect(self.file, timeout=SQLITE_WAIT_SECONDS)) as connection:
                connection.executescript(
                    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
                )
            self.file.chmod(0o600)

    def release_space(self) -> None:
        """Shrink the SQLite file by its free pages. PostgreSQL's autovacuum needs no asking."""
        if not self.file:
            return
        with closing(sqlite3.connect(self.file, timeout=SQLITE_WAIT_SECONDS)) as connection:
            (free_pages,) = connection.execute("PRAGMA freelist_count").fetchone()
            for _ in range(0, free_pages, 8192):
                with self._turn:
                    # `execute` would step the statement once, and free a single page.
                    connection.executescript("PRAGMA incremental_vacuum(8192)")
            # Writers wait while this waits for readers, so it gives up soon.
            connection.executescript("PRAGMA busy_timeout = 500; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


class _SqliteConnection(sqlite3.Connection):
    """Closes its cursors when a transaction ends.

    SQLite keeps a connection on its snapshot, even past a commit, while any statement has rows
    left. The pool's next user of it would read old data, and could not begin to write.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        cursor = super().cursor(factory)
        self._cursors.add(cursor)
        return cursor

    def commit(self) -> None:
        self._close_cursors()
        super().commit()

    def rollback(self) -> None:
        self._close_cursors()
        super().rollback()

    def _close_cursors(self) -> None:
        for cursor in self._cursors:
            cursor.close()


def _sqlite_engine(url: URL) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise KgmodelsError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and kgmodels needs 3.35 or newer. "
            "Use a Python that brings its own, as those of uv and conda do, or set "
            "KGMODELS_DATABASE_URL to a PostgreSQL database."
        )
    engine = create_engine(
        url,
        pool_size=16,
        max_overflow=-1,
        hide_parameters=True,
        connect_args={"timeout": SQLITE_WAIT_SECONDS, "factory": _SqliteConnection},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None
        for pragma in SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once with "database is locked", whatever the
        # timeout. So writers take the lock when they begin.
        if connection.get_execution_options().get("writes"):
            _take_write_lock(connection)
        else:
            connection.exec_driver_sql("BEGIN")

    return engine


def _take_write_lock(connection: Connection) -> None:
    """In many short waits. In one long wait SQLite tries ever less often, and loses to newcomers.

    A heartbeat would then wait for as long as other processes store or delete a checkpoint.
    """
    connection.exec_driver_sql("PRAGMA busy_timeout = 3")
    try:
        retrying = Retrying(
            retry=retry_if_exception(_is_busy),
            stop=stop_after_delay(SQLITE_WAIT_SECONDS),
            reraise=True,
        )
        retrying(connection.exec_driver_sql, "BEGIN IMMEDIATE")
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * SQLITE_WAIT_SECONDS}")


def _is_busy(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _postgresql_engine(url: URL) -> Engine:
    """Nothing is set for a whole session, which PgBouncer would refuse or give to others."""
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=POSTGRESQL_DEFAULTS | dict(url.query)),
        pool_size=8,
        max_overflow=40,
        pool_pre_ping=True,
        hide_parameters=True,
        # From an SQL_ASCII database, psycopg would otherwise return text as bytes.
        connect_args={"client_encoding": "utf8", "prepare_threshold": None},
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        if connection.get_execution_options().get("writes"):
            # A process frozen inside a transaction must not keep its locks.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '30s'")

    return engine
