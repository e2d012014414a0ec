"""Say where each run comes from, and keep the figures that a run reports for itself."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, Double, Text

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", sa.Column("origin", Text, nullable=False, server_default="trained"))
    op.add_column("runs", sa.Column("reported", JSON))
    with op.batch_alter_table("epochs") as epochs:
        epochs.alter_column("loss", existing_type=Double, nullable=True)
        epochs.add_column(sa.Column("reported", JSON))
