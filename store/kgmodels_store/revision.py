"""A counter that moves whenever an answer that the API remembers might change.

Its row is also the lock under which datasets, runs and aliases come and go. With one lock, taken
first, a check such as "nothing needs this run" still holds at commit, and nothing can deadlock.
"""

from contextlib import closing

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from kgmodels_store.database import Database
from kgmodels_store.tables import Revision


def lock(session: Session) -> None:
    session.execute(select(Revision.number).with_for_update())


def advance(session: Session) -> None:
    """Take the lock and, at commit, make every API process forget what it remembers."""
    session.execute(update(Revision).values(number=Revision.number + 1))


def current(database: Database) -> int:
    # Read by every /predict, where SQLAlchemy's statement machinery would cost more than the query.
    with closing(database.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT number FROM revision")
        return int(cursor.fetchall()[0][0])
