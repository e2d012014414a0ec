"""The columns beside a table's triples that give each one a weight, a date or no direction."""

from collections.abc import Iterable, Sequence

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading import headers, values
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.reading.tables import TOP, Table
from kgmodels.graph.wording import count, quote, some

DIRECTIONS = ["directed", "undirected", "mutual", "mixed", ""]
READERS = {"date": values.dates, "weight": values.numbers}
REMEDIES = {"date": "Write dates as 2024-01-31", "weight": "Write numbers as 1234.5"}


def are_directions(cells: pl.Series) -> bool:
    return cells.unique().str.to_lowercase().is_in(DIRECTIONS).all() and (cells != "").any()


def direction_column(table: Table, header: list[str], columns: list[str] | None) -> int | None:
    """Gephi's `Type`, which says whether an edge is directed, and is not its relation."""
    for position, name in enumerate(header):
        is_named = headers.plain(name) in ("type", "edgetype", "direction")
        if is_named and name not in (columns or ()) and are_directions(table.column(position)):
            return position
    return None


def are_undirected(cells: pl.Series) -> pl.Series:
    return cells.str.to_lowercase().is_in(["undirected", "mutual"])


def weights_and_dates(
    table: Table, header: list[str] | None, free: Sequence[int], options: EdgeOptions
) -> dict[str, tuple[int, pl.Series]]:
    """The position and the values of `weight` and of `date`, if one of the free columns has it."""
    stated = {"date": options.date_column, "weight": options.weight_column}
    needed = {"date": options.split_by == "time", "weight": options.min_weight is not None}
    chosen = {
        kind: _stated(table, header, kind, str(name)) for kind, name in stated.items() if name
    }
    tops = {at: values.present(table.column(at, TOP)) for at in free if at not in chosen.values()}
    found = {}
    for kind, read in READERS.items():
        position = chosen.get(kind)
        if position is None:
            position = next(iter(_likely(kind, header, tops, options)), None)
        if position is None:
            continue
        tops.pop(position, None)
        texts = values.present(table.column(position))
        column = read(texts)
        unread = (column.is_null() & texts.is_not_null()).arg_true()
        if len(unread):
            problem = f"{quote(texts[unread[0]])} is not clearly a {kind}. {REMEDIES[kind]}."
            error = table.error(table.rows["line"][unread[0]], problem)
            if needed[kind] or kind in chosen:
                raise error
            if len(unread) > texts.count() / 10:
                table.notes.append(f"Did not use the {kind}s. {error}")
                continue
            table.notes.append(f"Left {count(len(unread), 'row')} without a {kind}. {error}")
        if column.count():
            found[kind] = position, column
    return found


def _stated(table: Table, header: list[str] | None, kind: str, name: str) -> int:
    name = name.strip()
    found = headers.named_positions(header or [], [name]) or headers.stated_positions([name])
    if not found or found[0] >= len(header or table.row(0)[1]):
        raise GraphError(
            f"{table.name} has no column {quote(name)} for `{kind}_column`. "
            f"It begins with {some(header or table.row(0)[1], 20)}."
        )
    return found[0]


def _likely(
    kind: str, header: list[str] | None, tops: dict[int, pl.Series], options: EdgeOptions
) -> Iterable[int]:
    """Columns by their names, and then by their first values."""
    if header:
        named = [at for at in tops if headers.detail_in(header[at]) == kind]
        yield from sorted(named, key=lambda at: (not tops[at].count(), header[at].lower() != kind))
    for position, top in tops.items():
        top = top.drop_nulls()
        read = values.numbers(top)
        if top.is_empty():
            continue
        if kind == "weight":
            fits = not header and 2 * read.count() > len(top)
        elif not read.count():
            # Without a header, doubtful dates are taken too, so that a note says what is wrong.
            doubtful = not header and top.str.contains(values.YEAR_LAST).all()
            fits = doubtful or 2 * values.dates(top).count() > len(top)
        else:  # Among bare whole numbers, only years and Unix times are told from weights.
            is_time = read.is_between(1500, 2100).all() or read.is_between(1e8, 4e12).all()
            fits = not header and (read % 1 == 0).all() and (is_time or options.split_by == "time")
        if fits:
            yield position
