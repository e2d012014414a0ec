"""Give aliases and version numbers to a dataset's name. Remember revoked tokens and GPU faults."""

import logging
import time
from collections import defaultdict
from itertools import count

import sqlalchemy as sa
from alembic import op
from sqlalchemy import Boolean, Double, Integer, Text

revision = "0004"
down_revision = "0003"

log = logging.getLogger("kgmodels_migrations")


def upgrade() -> None:
    op.add_column("tokens", sa.Column("revoked_at", Double))
    op.add_column("workers", sa.Column("device_note", Text))
    op.create_table(
        "dataset_names",
        sa.Column("name", Text, primary_key=True),
        sa.Column("last_version", Integer, nullable=False),
    )
    op.execute("INSERT INTO dataset_names SELECT name, max(version) FROM datasets GROUP BY name")
    _give_history_to_names()
    _separate_spellings()
    _keep_answering_runs()
    is_current = sa.Column("is_current", Boolean, nullable=False, server_default=sa.true())
    op.add_column("aliases", is_current)
    op.execute(
        """UPDATE aliases SET is_current = false WHERE EXISTS (
            SELECT 1 FROM aliases AS later
            JOIN datasets AS newer ON newer.id = later.dataset_id
            JOIN datasets AS own ON own.name = newer.name AND own.version < newer.version
            WHERE own.id = aliases.dataset_id AND later.name = aliases.name)"""
    )


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[object, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _give_history_to_names() -> None:
    moves = _run(
        """SELECT datasets.name AS dataset, alias_moves.name, run_id, at FROM alias_moves
        JOIN datasets ON datasets.id = dataset_id ORDER BY alias_moves.id"""
    )
    rows = [dict(move) for move in moves.mappings()]
    op.drop_table("alias_moves")
    table = op.create_table(
        "alias_moves",
        sa.Column("id", Integer, primary_key=True),
        sa.Column("dataset", Text, nullable=False, index=True),
        sa.Column("name", Text, nullable=False),
        sa.Column("run_id", Integer),
        sa.Column("at", Double, nullable=False),
    )
    op.bulk_insert(table, rows)


def _separate_spellings() -> None:
    """Letter case no longer tells aliases apart, and `Champion` must not start to answer."""
    spellings = defaultdict(list)
    for dataset, name in _run(
        "SELECT DISTINCT datasets.name, aliases.name FROM aliases "
        "JOIN datasets ON datasets.id = dataset_id"
    ).all():
        spellings[dataset].append(str(name))
    for dataset, names in spellings.items():
        taken = {name.lower() for name in names} | {"champion"}
        kept = {name.lower(): name for name in sorted(names)} | {"champion": "champion"}
        for name in sorted(set(names) - set(kept.values())):
            numbered = (f"{name[:60]}-{number}" for number in count(2))
            new = next(each for each in numbered if each.lower() not in taken)
            taken.add(new.lower())
            log.warning("The alias %s of %s is now called %s.", name, dataset, new)
            for table, its_own in (
                ("aliases", "dataset_id IN (SELECT id FROM datasets WHERE name = :dataset)"),
                ("alias_moves", "dataset = :dataset"),
            ):
                rename = f"UPDATE {table} SET name = :new WHERE name = :name AND {its_own}"
                _run(rename, new=new, name=name, dataset=dataset)


def _keep_answering_runs() -> None:
    """Where a newer version's leader was answering in place of the champion, it goes on doing so.

    The history shows the move, so that it can be undone.
    """
    champions = _run(
        """SELECT datasets.name, max(version) FROM aliases JOIN datasets ON datasets.id = dataset_id
        WHERE aliases.name = 'champion' GROUP BY datasets.name"""
    )
    for dataset, version in champions.all():
        leader = _run(
            """SELECT dataset_id, run_id FROM standings JOIN datasets ON datasets.id = dataset_id
            WHERE name = :dataset AND version > :version AND protocol = 'filtered' AND side = 'both'
            ORDER BY version DESC, valid_mrr DESC, run_id DESC LIMIT 1""",
            dataset=dataset,
            version=version,
        ).first()
        if leader:
            log.warning("Run %d answers for %s, and is now its champion.", leader.run_id, dataset)
            _run(
                "INSERT INTO aliases (dataset_id, name, run_id) "
                "VALUES (:dataset_id, 'champion', :run_id)",
                **leader._asdict(),
            )
            _run(
                "INSERT INTO alias_moves (dataset, name, run_id, at) "
                "VALUES (:dataset, 'champion', :run_id, :at)",
                dataset=dataset,
                run_id=leader.run_id,
                at=time.time(),
            )
