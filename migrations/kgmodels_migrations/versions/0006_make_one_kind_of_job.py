"""Give discoveries every column of a job, and say which models jobs need and workers have."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Boolean, Double, Text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for column in (
        sa.Column("device", Text, nullable=False, server_default="auto"),
        sa.Column("cancel_requested", Boolean, nullable=False, server_default=sa.false()),
        sa.Column("failure", Text),
        sa.Column("started_at", Double),
    ):
        op.add_column("discoveries", column)
    for table in ("runs", "discoveries"):
        op.add_column(table, sa.Column("needed_models", Text, nullable=False, server_default=""))
    op.execute("UPDATE runs SET needed_models = model")
    op.add_column("workers", sa.Column("models", JSON, nullable=False, server_default="[]"))
