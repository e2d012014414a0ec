"""Create the tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Double, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    _datasets()
    _runs()
    _results()
    _discoveries()
    _standings()
    _artifacts()
    _service()


def _datasets() -> None:
    op.create_table(
        "datasets",
        _id(),
        *_required(Text, "name fingerprint"),
        *_required(Integer, "version"),
        *_required(BigInteger, "entities relations train valid test described"),
        *_required(JSON, "notes details"),
        *_required(Double, "created_at"),
        sa.UniqueConstraint("name", "version"),
        sqlite_autoincrement=True,
    )


def _runs() -> None:
    op.create_table(
        "runs",
        _id(),
        _owner("dataset"),
        *_required(Text, "model recipe device notes status"),
        *_required(JSON, "overrides config"),
        *_required(Integer, "attempt crashes epoch"),
        *_required(Boolean, "cancel_requested"),
        *_required(Double, "progress training_seconds created_at"),
        *_optional(Text, "idempotency_key request_digest worker failure error phase device_name"),
        *_optional(Integer, "extends start_from best_epoch"),
        *_optional(BigInteger, "parameter_count"),
        *_optional(Double, "lease_expires_at started_at finished_at"),
        *_optional(JSON, "versions metrics details"),
        sa.UniqueConstraint("idempotency_key"),
        sqlite_autoincrement=True,
    )
    _index("runs", "status id", "dataset_id id", "dataset_id status id")
    op.create_table("tags", _owner("run"), *_required(Text, "name"), _key("run_id name"))
    _index("tags", "name run_id")
    op.create_table(
        "needs", _owner("run"), *_required(Integer, "needed_id"), _key("run_id needed_id")
    )
    _index("needs", "needed_id")
    op.create_table(
        "aliases",
        _owner("dataset"),
        *_required(Text, "name"),
        _owner("run"),
        _key("dataset_id name"),
    )
    _index("aliases", "run_id")
    op.create_table(
        "alias_moves",
        _id(),
        _owner("dataset"),
        *_required(Text, "name"),
        *_optional(Integer, "run_id"),
        *_required(Double, "at"),
    )
    _index("alias_moves", "dataset_id")


def _results() -> None:
    op.create_table(
        "epochs",
        _owner("run"),
        *_required(Integer, "epoch"),
        *_required(Double, "loss seconds"),
        *_optional(JSON, "valid"),
        *_required(Boolean, "improved"),
        _key("run_id epoch"),
    )
    op.create_table(
        "log_lines",
        _owner("run"),
        *_required(Integer, "number"),
        *_required(Double, "at"),
        *_required(Text, "text"),
        _key("run_id number"),
    )
    op.create_table(
        "results",
        _owner("run"),
        *_required(Text, "split"),
        *_required(BigInteger, "triples unseen"),
        *_required(JSON, "per_kind per_relation"),
        *_required(LargeBinary, "ranks"),
        _key("run_id split"),
    )


def _discoveries() -> None:
    op.create_table(
        "discoveries",
        _id(),
        _owner("run"),
        *_required(Integer, "n attempt crashes"),
        *_required(JSON, "candidates"),
        *_required(Text, "status"),
        *_required(Double, "progress created_at"),
        *_optional(Text, "relation error"),
        *_optional(Integer, "found"),
        *_optional(Double, "lease_expires_at finished_at"),
        sqlite_autoincrement=True,
    )
    _index("discoveries", "run_id", "status id")


def _standings() -> None:
    figures = "valid_mrr mrr mr hits_at_1 hits_at_3 hits_at_10 training_seconds"
    view = ["dataset_id", "protocol", "side"]
    only_of_runs = [*_required(BigInteger, "seed"), *_required(Double, "mrr_margin")]
    for table, own_columns in (("standings", only_of_runs), ("group_standings", [])):
        op.create_table(
            table,
            _owner("run"),
            *_required(Text, "protocol side model seed_group"),
            *_required(Integer, "dataset_id"),
            *_required(BigInteger, "parameter_count"),
            *_required(Double, figures),
            *own_columns,
            _key("run_id protocol side"),
        )
        for column in [*figures.split(), "parameter_count"]:
            op.create_index(f"ix_{table}_{column}", table, [*view, column, "run_id"])
        op.create_index(f"ix_{table}_model", table, [*view, "model", "valid_mrr", "run_id"])
        op.create_index(f"ix_{table}_seed_group", table, ["seed_group", "protocol", "side"])
    op.create_table(
        "standing_counts",
        _owner("dataset"),
        *_required(Text, "model"),
        *_required(Integer, "runs groups"),
        _key("dataset_id model"),
    )


def _artifacts() -> None:
    op.create_table(
        "artifacts",
        _id(),
        sa.Column("run_id", Integer, sa.ForeignKey("runs.id", ondelete="SET NULL")),
        sa.Column("dataset_id", Integer, sa.ForeignKey("datasets.id", ondelete="SET NULL")),
        *_required(Text, "name state"),
        *_optional(BigInteger, "size"),
        *_optional(Text, "sha256"),
        *_required(Double, "created_at"),
        sqlite_autoincrement=True,
    )
    _index("artifacts", "run_id", "dataset_id run_id state")
    op.create_table(
        "chunks",
        _owner("artifact"),
        *_required(Integer, "position"),
        *_required(Text, "file"),
        *_required(LargeBinary, "data"),
        _key("artifact_id position"),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Weights do not compress, and trying would slow every checkpoint.
        op.execute("ALTER TABLE chunks ALTER COLUMN data SET STORAGE EXTERNAL")


def _service() -> None:
    op.create_table(
        "workers",
        *_required(Text, "name host device"),
        *_required(Integer, "pid"),
        *_required(BigInteger, "memory_bytes"),
        *_optional(BigInteger, "gpu_memory_bytes"),
        *_required(Double, "started_at seen_at expires_at"),
        _key("name"),
    )
    op.create_table(
        "tokens",
        _id(),
        *_required(Text, "name sha256"),
        *_required(Boolean, "can_write"),
        *_required(Double, "created_at"),
        sa.UniqueConstraint("sha256"),
        sqlite_autoincrement=True,
    )
    counter = op.create_table("revision", _id(), *_required(BigInteger, "number"))
    op.bulk_insert(counter, [{"id": 1, "number": 0}])


def _id() -> sa.Column[int]:
    return sa.Column("id", Integer, primary_key=True)


def _owner(kind: str) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{kind}s.id", ondelete="CASCADE")
    return sa.Column(f"{kind}_id", Integer, owner, nullable=False)


def _required(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]


def _key(names: str) -> sa.PrimaryKeyConstraint:
    return sa.PrimaryKeyConstraint(*names.split())


def _index(table: str, *indexes: str) -> None:
    for columns in map(str.split, indexes):
        op.create_index("_".join(["ix", table, *columns]), table, columns)
