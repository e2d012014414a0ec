from typing import Annotated, Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, BigInteger, Dialect, Double, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, mapped_column

from kgmodels_store import actor
from kgmodels_store.tables.clock import Now

LARGEST_ID = 2**31 - 1
# Ids appear in links and cache keys, so that of a deleted row must never come back.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}

Id = Annotated[int, mapped_column(primary_key=True)]
Count = Annotated[int, mapped_column(BigInteger)]
Created = Annotated[float, mapped_column(default=Now())]
CreatedBy = Annotated[str | None, mapped_column(default=actor.current)]
"""Filled in by itself. None in a row from before this was recorded."""
RunKey = Annotated[int, mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)]
Json = Annotated[dict[str, Any], mapped_column(JSON(none_as_null=True))]
JsonList = Annotated[list[Any], mapped_column(JSON)]


class Validated(TypeDecorator[Any]):
    """JSON in the database, and a pydantic type in Python."""

    impl = JSON
    cache_ok = True

    def __init__(self, adapter: TypeAdapter[Any]) -> None:
        super().__init__()
        self.adapter = adapter

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return self.adapter.dump_python(value, mode="json")

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return self.adapter.validate_python(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {str: Text, float: Double}  # noqa: RUF012
    __mapper_args__ = {"eager_defaults": True}  # noqa: RUF012
