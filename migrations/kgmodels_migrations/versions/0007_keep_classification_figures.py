"""Keep each run's figures for true or false, and let the leaderboard sort by them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Double

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("runs", sa.Column("classification", JSON))
    for table in ("standings", "group_standings"):
        for name in ("accuracy", "f1", "auroc", "average_precision"):
            op.add_column(table, sa.Column(name, Double, nullable=False, server_default="-1"))
            op.create_index(
                f"ix_{table}_{name}", table, ["dataset_id", "protocol", "side", name, "run_id"]
            )
