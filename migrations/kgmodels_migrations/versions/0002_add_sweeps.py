"""Add sweeps, and the worker of a discovery."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Boolean, Double, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    dataset = sa.ForeignKey("datasets.id", ondelete="CASCADE")
    op.create_table(
        "sweeps",
        sa.Column("id", Integer, primary_key=True),
        sa.Column("dataset_id", Integer, dataset, nullable=False, index=True),
        sa.Column("name", Text, nullable=False),
        sa.Column("plan", JSON, nullable=False),
        sa.Column("spaces", JSON, nullable=False),
        sa.Column("device", Text, nullable=False),
        sa.Column("tags", JSON, nullable=False),
        sa.Column("idempotency_key", Text, unique=True),
        sa.Column("request_digest", Text),
        sa.Column("status", Text, nullable=False, index=True),
        sa.Column("trials", Integer, nullable=False),
        sa.Column("proposed", Integer, nullable=False),
        sa.Column("error", Text),
        sa.Column("created_at", Double, nullable=False),
        sa.Column("finished_at", Double),
        sqlite_autoincrement=True,
    )
    # Plain columns only. For a constraint SQLite would rebuild `runs`, and dropping the old table
    # would cascade to everything that belongs to a run.
    for name in ("sweep_id", "trial"):
        op.add_column("runs", sa.Column(name, Integer))
    for name in ("prunable", "pruned"):
        op.add_column("runs", sa.Column(name, Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_runs_sweep_id_trial", "runs", ["sweep_id", "trial"], unique=True)
    op.add_column("discoveries", sa.Column("worker", Text))
