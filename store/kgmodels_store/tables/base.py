from typing import Annotated, Any

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column

from kgmodels_store.clock import Now

LARGEST_ID = 2**31 - 1
# Ids appear in links and cache keys, so that of a deleted row must never come back.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}

Id = Annotated[int, mapped_column(primary_key=True)]
Count = Annotated[int, mapped_column(BigInteger)]
Created = Annotated[float, mapped_column(default=Now())]
RunKey = Annotated[int, mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)]
Json = Annotated[dict[str, Any], mapped_column(JSON(none_as_null=True))]
JsonList = Annotated[list[Any], mapped_column(JSON)]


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
