"""Files of questions and of triples, read by the rules for a graph's files."""

from pathlib import Path

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph import ROLES
from kgmodels.graph.reading.contents import parsed, parts_by_role
from kgmodels.graph.reading.files import SizeLimit
from kgmodels.graph.reading.headers import plain
from kgmodels.graph.reading.sources import read_sources
from kgmodels.graph.reading.tables import Table
from kgmodels_cli.terminal import say


def read_triples(path: Path, columns: str | None) -> pl.DataFrame:
    reading = read_sources({"scored": path}, columns)
    for note in reading.notes:
        if "skipped" in note:  # Those rows get no score.
            say(note)
    return reading.facts["scored"].triples.select(ROLES)


def read_queries(path: Path) -> pl.DataFrame:
    """`head`, `relation` and `tail`, with a null for the part to predict."""
    table = _table(path)
    header = table.names or _take_header(table)
    if not _is_header(header):
        raise GraphError(
            f"{table.name} needs a header that names two or all of head, relation and tail, once."
        )
    table.refuse_wider(len(header))
    positions = {plain(name): position for position, name in enumerate(header)}
    queries = table.select({role: positions.get(role) for role in ROLES})
    queries = queries.with_columns(pl.col(ROLES).replace({"": None, "?": None}))
    # Files that are joined end to end repeat their header.
    is_header = pl.all_horizontal(
        pl.col(role) == header[positions[role]].strip() for role in ROLES if role in positions
    )
    queries = queries.filter(~is_header.fill_null(False))
    given = pl.sum_horizontal(pl.col(ROLES).is_not_null())
    for line in queries.filter(given != 2)["line"].head(1):
        raise table.error(line, "give two of head, relation and tail, and leave the third empty.")
    return queries.select(ROLES)


def _table(path: Path) -> Table:
    size_limit = SizeLimit(None)
    file, *others = parts_by_role({"queries": path}, size_limit, [])["queries"]
    table = parsed(file, _is_header, size_limit)
    if others or not isinstance(table, Table):
        raise GraphError(f"{path} is not one table. Give one file of queries.")
    return table


def _is_header(row: list[str]) -> bool:
    roles = [name for name in map(plain, row) if name in ROLES]
    return len(roles) == len(set(roles)) >= 2


def _take_header(table: Table) -> list[str]:
    """The first row that is one. What stands above it is a title."""
    for position, row in enumerate(table.top()):
        if _is_header(row):
            table.rows = table.rows.slice(position + 1)
            return row
    return []
