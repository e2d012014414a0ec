"""A counter that moves whenever an answer that the API remembers might change.

Its row is also the lock under which datasets, runs and aliases come and go. With one lock, taken
first, a check such as "nothing needs this run" still holds at commit, and nothing can deadlock.

A change gives notice before it commits, so that an API process can be sure that the counter has
not moved without asking the database:

- On SQLite every process is on one machine. The notice is the length of a file beside the
  database, which is set in one step, needs no free space, and takes microseconds to look up.
- On PostgreSQL the notice is an advisory lock, held for `NOTICE_SECONDS` before the change begins.
  Whoever finds it free knows that nothing can commit for that long.
"""

import math
import os
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import event, func, select, update
from sqlalchemy.orm import Session

from kgmodels_store.storage.database import Database
from kgmodels_store.tables import Revision

NOTICE_SECONDS = 0.05
NOTICE_LOCK = int.from_bytes(b"revision")


@dataclass(frozen=True)
class Reading:
    number: int = -1
    sure_until: float = -math.inf
    notice: Path | None = None

    def covers(self, moment: float) -> bool:
        """Whether it includes all that was committed by this `time.monotonic()` in the past."""
        return moment < self.sure_until or bool(self.notice and _shows(self.notice, self.number))


def lock(session: Session) -> None:
    session.execute(select(Revision.number).with_for_update())


def advance(session: Session) -> None:
    """Take the lock and, at commit, make every API process forget what it remembers."""
    if session.info.get("advanced"):
        return
    notice, session.info["advanced"] = session.info["notice"], True
    if not notice:
        session.execute(select(func.pg_advisory_xact_lock_shared(NOTICE_LOCK)))
        time.sleep(NOTICE_SECONDS)  # Before the row is locked, so that changes wait side by side.
    raised = update(Revision).values(number=Revision.number + 1).returning(Revision.number)
    number = session.scalars(raised).one()
    if notice:
        event.listen(session, "before_commit", lambda _: _show(notice, number))


def current(database: Database) -> int:
    # SQLAlchemy's statement machinery would cost more than the query.
    with closing(database.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT number FROM revision")
        return int(cursor.fetchall()[0][0])


def read(database: Database) -> Reading:
    started, notice = time.monotonic(), database.notice
    if not notice:
        # Two transactions: the number must come from a snapshot taken after the lock was tried.
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as link:
            is_quiet = link.scalar(select(func.pg_try_advisory_xact_lock(NOTICE_LOCK)))
            number = link.scalars(select(Revision.number)).one()
        return Reading(number, started + NOTICE_SECONDS if is_quiet else started)
    if not _shows(notice, number := current(database)):
        # A change is about to commit, or failed to, or the database was restored from a backup.
        with database.write() as session:
            _show(notice, number := session.scalars(select(Revision.number)).one())
    return Reading(number, started, notice)


def _show(notice: Path, number: int) -> None:
    notice.touch(mode=0o600)
    os.truncate(notice, number)


def _shows(notice: Path, number: int) -> bool:
    try:
        return notice.stat().st_size == number
    except FileNotFoundError:
        return False
