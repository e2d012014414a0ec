"""Count the runs that a run is built on in its time. Keep sweeps' clocks and deleted trials."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Double

revision = "0005"
down_revision = "0004"

_STOPPED_CLOCKS = """
    UPDATE sweeps SET seconds_used = coalesce(finished_at - (
        SELECT min(started_at) FROM runs
        WHERE sweep_id = sweeps.id AND started_at < sweeps.finished_at
    ), 0)
"""
_STANDINGS = """
    UPDATE standings SET training_seconds = (
        SELECT training_seconds + inherited_seconds FROM runs WHERE id = standings.run_id
    ) WHERE run_id IN (SELECT id FROM runs WHERE inherited_seconds > 0)
"""
_GROUP_STANDINGS = """
    UPDATE group_standings SET training_seconds = (
        SELECT avg(training_seconds + inherited_seconds) FROM runs WHERE id IN (
            SELECT min(run_id) FROM standings
            WHERE seed_group = group_standings.seed_group GROUP BY seed
        )
    ) WHERE seed_group IN (
        SELECT seed_group FROM standings JOIN runs ON id = run_id WHERE inherited_seconds > 0
    )
"""


def upgrade() -> None:
    for table, name, kind, default in (
        ("runs", "inherited_seconds", Double, "0"),
        ("runs", "ancestor_seconds", JSON, "{}"),
        ("sweeps", "deleted_trials", JSON, "{}"),
        ("sweeps", "seconds_used", Double, "0"),
    ):
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("sweeps", sa.Column("resumed_at", Double))
    _inherit_times()
    for statement in (_STOPPED_CLOCKS, _STANDINGS, _GROUP_STANDINGS):
        op.execute(statement)


def _inherit_times() -> None:
    """From the ancestors that still exist. A parent is older, so it is corrected first."""
    connection = op.get_bind()
    runs = sa.table(
        "runs", sa.column("id"), sa.column("inherited_seconds"), sa.column("ancestor_seconds", JSON)
    )
    links = sa.text("""
        SELECT child.id, child.extends, parent.id, parent.training_seconds FROM needs
        JOIN runs child ON child.id = run_id JOIN runs parent ON parent.id = needed_id
        WHERE parent.id < child.id ORDER BY child.id
    """)
    ancestors: defaultdict[int, dict[str, float]] = defaultdict(dict)
    on_its_clock: defaultdict[int, float] = defaultdict(float)
    for run_id, extends, parent_id, seconds in connection.execute(links).all():
        added = {str(parent_id): seconds - on_its_clock[parent_id]}
        ancestors[run_id] |= ancestors.get(parent_id, {}) | added
        if parent_id == extends:
            on_its_clock[run_id] = seconds
    for run_id, by_id in ancestors.items():
        inherited = round(sum(by_id.values()) - on_its_clock[run_id], 6)
        corrected = runs.update().values(ancestor_seconds=by_id, inherited_seconds=inherited)
        connection.execute(corrected.where(runs.c.id == run_id))
