"""Add refits as a kind of job, and give discoveries their heads and their best confidence."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Boolean, Double, Integer, Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    run = sa.ForeignKey("runs.id", ondelete="CASCADE")
    op.create_table(
        "refits",
        sa.Column("id", Integer, primary_key=True),
        sa.Column("run_id", Integer, run, nullable=False, unique=True),
        sa.Column("splits", Text, nullable=False),
        sa.Column("confidence", Boolean, nullable=False),
        sa.Column("device", Text, nullable=False, server_default="auto"),
        sa.Column("needed_models", Text, nullable=False, server_default=""),
        sa.Column("status", Text, nullable=False),
        sa.Column("cancel_requested", Boolean, nullable=False, server_default=sa.false()),
        *(sa.Column(name, Integer, nullable=False) for name in ("attempt", "crashes")),
        *(sa.Column(name, Double, nullable=False) for name in ("progress", "created_at")),
        *(sa.Column(name, Text) for name in ("worker", "failure", "error")),
        *(sa.Column(name, Double) for name in ("lease_expires_at", "started_at", "finished_at")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_refits_status_id", "refits", ["status", "id"])
    deferred = sa.Column("refit_deferred", Boolean, nullable=False, server_default=sa.false())
    op.add_column("runs", deferred)
    op.add_column("discoveries", sa.Column("heads", JSON))
    op.add_column("discoveries", sa.Column("best_confidence", Double))
