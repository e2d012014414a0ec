"""Queries and facts as people hold them: in tuples, mappings or data frames."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from kgmodels.errors import QueryError

if TYPE_CHECKING:
    import polars as pl

ROLES = ("head", "relation", "tail")
# By their repr, since pandas marks a gap with NaN, or with an NA that has no truth value.
EMPTY_CELLS = ("None", "nan", "<NA>")

Query = Sequence[str | None] | Mapping[str, str | None]
"""`(head, relation, tail)` with None for the part to predict, or a mapping with two of them."""
Rows: TypeAlias = "Iterable[Query] | pl.DataFrame"


def by_role(rows: "Rows") -> list[dict[str, str]]:
    return [_by_role(row) for row in _rows(rows)]


def whole_facts(rows: "Rows") -> list[dict[str, str]]:
    """A mapping may hold more, as a discovery's rows do."""
    facts = by_role(rows)
    for fact in facts:
        if not fact.keys() >= set(ROLES):
            raise QueryError(f"A fact needs a head, a relation and a tail, unlike {fact!r}.")
    return [{role: fact[role] for role in ROLES} for fact in facts]


def _rows(rows: Any) -> Iterable[Query]:
    """A Polars or pandas frame's rows, by its columns named head, relation and tail."""
    if not hasattr(rows, "columns"):
        return list(rows)
    columns = {role: rows[role].to_list() for role in ROLES if role in rows.columns}
    if len(columns) < 2:
        raise QueryError("Name the frame's columns head, relation and tail.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _by_role(row: Query) -> dict[str, str]:
    if not isinstance(row, Mapping):
        if isinstance(row, str) or len(row) != len(ROLES):
            raise QueryError(f"Each row must be (head, relation, tail), unlike {row!r}.")
        row = dict(zip(ROLES, row, strict=True))
    return {role: str(name) for role, name in row.items() if repr(name) not in EMPTY_CELLS}
