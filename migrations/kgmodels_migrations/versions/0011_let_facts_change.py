"""Add pending changes and review decisions, and store versions as differences."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, Text

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    edition = sa.Column("edition", BigInteger, nullable=False, server_default="0")
    op.add_column("dataset_names", edition)
    op.add_column("datasets", sa.Column("base_artifact_id", Integer))
    newest = sa.Column("newest_facts", Boolean, nullable=False, server_default=sa.false())
    op.add_column("discoveries", newest)

    _create_about_facts("pending_changes", sa.Column("action", Text, nullable=False))
    _create_about_facts(
        "decisions",
        *(sa.Column(name, Text, nullable=False) for name in ("verdict", "note")),
        sa.Column("run_id", Integer),
        sa.Column("confidence", Double),
        sa.Column("was_known", Boolean, nullable=False),
    )
    op.create_index("ix_decisions_run_id", "decisions", ["run_id"])
    op.create_table(
        "change_requests",
        sa.Column("key", Text, primary_key=True),
        sa.Column("digest", Text, nullable=False),
        sa.Column("outcome", JSON, nullable=False),
        sa.Column("created_at", Double, nullable=False),
    )
    op.create_index("ix_change_requests_created_at", "change_requests", ["created_at"])


def _create_about_facts(table: str, *own: sa.schema.SchemaItem) -> None:
    texts = ("dataset", "key", "head", "relation", "tail")
    op.create_table(
        table,
        sa.Column("id", Integer, primary_key=True),
        *(sa.Column(name, Text, nullable=False) for name in texts),
        sa.Column("created_by", Text),
        sa.Column("created_at", Double, nullable=False),
        *own,
        sa.UniqueConstraint("dataset", "key", name=f"uq_{table}_dataset_key"),
        sqlite_autoincrement=True,
    )
    op.create_index(f"ix_{table}_dataset_id", table, ["dataset", "id"])
