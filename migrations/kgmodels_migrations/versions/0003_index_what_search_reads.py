"""Index what the leaderboard's text search reads."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("model", "recipe", "device_name"):
        op.create_index(f"ix_runs_dataset_id_{name}", "runs", ["dataset_id", name])
    noted = sa.text("notes <> ''")
    op.create_index("ix_runs_noted", "runs", ["id"], sqlite_where=noted, postgresql_where=noted)
