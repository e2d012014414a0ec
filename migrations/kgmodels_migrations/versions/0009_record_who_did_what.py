"""Record who did what, and add what webhooks, rollbacks, retraining and retention keep."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Boolean, Double, Integer, Text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table in ("runs", "sweeps", "datasets", "alias_moves"):
        op.add_column(table, sa.Column("created_by", Text))
    op.create_index("ix_runs_created_by_id", "runs", ["created_by", "id"])
    op.add_column("runs", sa.Column("freed_at", Double))
    op.add_column("alias_moves", sa.Column("how", Text, nullable=False, server_default="set"))

    op.create_table(
        "activity",
        sa.Column("id", Integer, primary_key=True),
        sa.Column("at", Double, nullable=False),
        *(sa.Column(name, Text, nullable=False) for name in ("created_by", "action", "summary")),
        sa.Column("dataset", Text),
        *(sa.Column(name, Integer) for name in ("dataset_version", "run_id", "sweep_id")),
        sa.Column("details", JSON, nullable=False),
        sa.Column("unannounced", Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
    for name in ("created_by", "action", "dataset", "run_id"):
        op.create_index(f"ix_activity_{name}_id", "activity", [name, "id"])
    where = sa.text("unannounced")
    op.create_index(
        "ix_activity_unannounced", "activity", ["id"], sqlite_where=where, postgresql_where=where
    )
    line = sa.ForeignKey("activity.id", ondelete="CASCADE")
    op.create_table(
        "deliveries",
        sa.Column("webhook", Text, primary_key=True),
        sa.Column("activity_id", Integer, line, primary_key=True),
        sa.Column("tries", Integer, nullable=False),
        sa.Column("due_at", Double, nullable=False),
    )
    op.create_table(
        "retrainings",
        sa.Column("dataset", Text, primary_key=True),
        sa.Column("after", Double, nullable=False),
        sa.Column("promote", Boolean, nullable=False),
        sa.Column("run_id", Integer, sa.ForeignKey("runs.id", ondelete="SET NULL")),
        sa.Column("last_version", Integer, nullable=False),
        *(sa.Column(name, Text) for name in ("error", "created_by")),
        sa.Column("created_at", Double, nullable=False),
    )
