"""Let a discovery keep to the tails of one type."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("discoveries", sa.Column("type", sa.Text))
