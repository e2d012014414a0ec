"""Triples out of a table: find the header, pick the columns, deal with ragged rows."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES
from kgmodels.graph.reading import edge_columns, headers, truth
from kgmodels.graph.reading.entities import entity_texts
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.reading.tables import TOP, Table
from kgmodels.graph.wording import count, quote, some

EDGE_RELATION = "linked_to"


def is_header(row: list[str], columns: list[str] | None, others: list[list[str]]) -> bool:
    if columns and not headers.stated_positions(columns):
        return headers.named_positions(row, columns) is not None
    return headers.is_usual_header(row, others)


def table_facts(table: Table, columns: list[str] | None, options: EdgeOptions) -> Facts:
    header = table.names or _take_header(table, columns)
    if header and not table.names:
        table.drop_repeats(header)
    nodes = None
    if header and {"_id", "_start", "_end"} <= set(header):
        nodes, header = _take_nodes(table, header)
    if table.rows.is_empty():
        raise GraphError(f"{table.name} holds no triples: it is empty, or has only a header.")
    width = len(header) if header else _common_width(table)
    marks, false = _truth_column(table, header, width, columns)
    direction = edge_columns.direction_column(table, header, columns) if header else None
    unmarked = header and ["" if at in (marks, direction) else n for at, n in enumerate(header)]
    is_gephi = direction is not None and not columns
    positions, assumed = _gephi_positions(table, unmarked or []) if is_gephi else [], False
    if not positions:
        positions, assumed = _positions(table, unmarked, width, columns)
    table.refuse_wider(width)
    roles = dict(zip(ROLES if len(positions) == 3 else ("head", "tail"), positions, strict=True))
    triples = table.select(roles)
    if is_gephi and "relation" in roles:
        triples = triples.with_columns(pl.col("relation").replace("", EDGE_RELATION))
    # A row may stop early only under a header: without one, nothing says which cell it lacks.
    complete = _complete_rows(table, triples, width, max(positions) + 1 if header else width)
    triples = triples.filter(complete)
    for role, position in roles.items():
        if prefix := header and headers.id_prefix(header[position]):
            triples = triples.with_columns((prefix + pl.col(role)).alias(role))
    if len(positions) == 2:
        triples = triples.select("line", "head", pl.lit(EDGE_RELATION).alias("relation"), "tail")

    names = header or [f"column {position + 1}" for position in range(width)]
    free = [
        at for at, name in enumerate(names) if name and at not in (*positions, marks, direction)
    ]
    for kind, (at, cells) in edge_columns.weights_and_dates(table, header, free, options).items():
        triples = triples.with_columns(cells.alias(kind))
        table.notes.append(f"{table.name}: {quote(names[at])} gives each fact's {kind}.")
        free = [position for position in free if position != at]
    if direction is not None:
        triples = triples.with_columns(
            undirected=edge_columns.are_undirected(table.column(direction))
        )
    if free:
        table.notes.append(f"{table.name}: did not use {some([names[at] for at in free], 30)}.")
    facts = Facts(
        table.name,
        table.format,
        triples,
        columns=[names[position] for position in positions],
        notes=table.notes,
        unit=table.unit,
        order_assumed=assumed,
        first_row_assumed=not header and table.format != "list",
        false=None if false is None else false.filter(complete),
    )
    return facts if nodes is None else replace(facts, texts=nodes)


def _take_nodes(table: Table, header: list[str]) -> tuple[pl.DataFrame | None, list[str]]:
    """APOC's CSV has the nodes in its first rows and columns. Gives them, and the edges' header."""
    is_node, start = table.column(header.index("_id")) != "", header.index("_start")
    if is_node.all() or not is_node.any():
        return None, header
    blanks = [""] * len(header)
    nodes = replace(table, rows=table.rows.filter(is_node), names=header[:start] + blanks[start:])
    table.rows = table.rows.filter(~is_node)
    return entity_texts(nodes), blanks[:start] + header[start:]


def _gephi_positions(table: Table, header: list[str]) -> list[int]:
    """Gephi's edges have a `Kind` or a `Label`, which most graphs leave empty."""
    ends = headers.end_positions(header)
    named = [
        at
        for words in (*headers.RELATION_WORDS[:2], {"kind"}, headers.RELATION_WORDS[2])
        for at, name in enumerate(header)
        if headers.plain(name) in words and 2 * (table.column(at) != "").sum() >= len(table.rows)
    ]
    return [ends[0], *named[:1], ends[1]] if len(ends) == 2 else []


def _truth_column(
    table: Table, header: list[str] | None, width: int, columns: list[str] | None
) -> tuple[int | None, pl.Series | None]:
    """Its position and its false rows. Without a header, it can only be the last of four."""
    taken = headers.stated_positions(columns) if columns else None
    if header and not (taken and columns and columns[0].isdigit()):
        named = headers.named_positions(header, columns) if columns else None
        taken = named or headers.end_positions(header) or taken or [0, 1, 2]
    for position in range(width) if header else [3] * (width == 4):
        false = None if position in (taken or ()) else truth.false_rows(table, header, position)
        if false is not None:
            return position, false
    return None, None


def _take_header(table: Table, columns: list[str] | None) -> list[str] | None:
    """Remove the header and any title above it from the rows."""
    top = table.top()
    found = next((i for i, row in enumerate(top) if is_header(row, columns, top)), None)
    comments = len(list(takewhile(lambda row: _is_comment(row, table, top[-1]), top)))
    if found is None:
        skipped, header = comments, None
    else:
        skipped, header = found, top[found]
        for above in range(comments, found):
            if (
                sum(map(bool, top[above])) >= sum(map(bool, header))
                and table.format != "space-separated"
            ):
                raise table.error(
                    table.rows["line"][found],
                    f"this looks like the header, but {table.unit} {table.rows['line'][above]} "
                    "above it looks like data. Make the header the first full row.",
                )
    if skipped:
        table.notes.append(f"{table.name}: skipped {count(skipped, 'title row')}.")
    table.rows = table.rows.slice(skipped + (header is not None))
    return header


def _is_comment(row: list[str], table: Table, fact: list[str]) -> bool:
    """A name may begin with # too, so a comment must also differ in shape from a fact."""
    if table.format == "space-separated" and row[0] == "#":
        return True
    return table.unit == "line" and row[0].startswith("# ") and len(row) != len(fact)


def _common_width(table: Table) -> int:
    """How many cells most rows fill. Three wins a tie, so that the ragged row gets the blame."""
    widths: Counter[int] = Counter(table.rows["filled"].head(TOP))
    width = max(widths, key=lambda width: (widths[width], width == 3))
    # Rows whose tails are all missing are not an edge list.
    return 3 if width == 2 and (3 in widths or table.rows["width"][0] > 2) else width


def _positions(
    table: Table, header: list[str] | None, width: int, columns: list[str] | None
) -> tuple[list[int], bool]:
    """The columns to read, and whether their order is only assumed."""
    first = table.rows["line"][0]
    stated = headers.stated_positions(columns) if columns else None
    if columns and not stated:
        if header and (named := headers.named_positions(header, columns)):
            return named, False
        raise GraphError(
            f"{table.name} has no header with the columns {some(columns)}. "
            f"It begins with {some(header or table.top()[0])}."
        )
    usual = headers.usual_positions(header) if header else None
    if columns and stated and not (usual and not columns[0].isdigit()):
        if max(stated) >= width:
            raise GraphError(f"{table.name} has {count(width, 'column')}: too few for `columns`.")
        return stated, False
    if usual:
        return usual, False
    if header and (width > 3 or headers.is_usual_header(header)):
        raise GraphError(
            f"{table.name} has the columns {some(header, 20)}. Set `columns` to the names of the "
            "head, relation and tail columns, in that order, or of the head and tail alone."
        )
    if width < 2 or (width > 3 and table.format == "space-separated"):
        raise table.error(
            first,
            "expected a head, a relation and a tail, separated by tabs, commas, semicolons or "
            f"spaces, but found {count(width, 'field')}: {some(table.top()[0])}.",
        )
    if width > 3 and _counts_rows([row[0] for row in table.top()]):
        raise GraphError(
            f"{table.name} has no header that kgmodels knows, and its first column looks like row "
            "numbers. Set `columns` to the names or positions of the head, the relation and the "
            "tail, such as 2,3,4."
        )
    return list(range(min(width, 3))), True


def _counts_rows(column: list[str]) -> bool:
    numbers = [int(text) for text in column[1:] if text.isdecimal() and len(text) < 19]
    return len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(column) - 1))


def _complete_rows(table: Table, triples: pl.DataFrame, width: int, needed: int) -> pl.Series:
    """Which rows have a whole triple. The others are taken out of the table, or refused."""
    short = table.rows["width"] < needed
    empty = triples.select(pl.any_horizontal(pl.exclude("line") == "")).to_series()
    for index in table.skip_incomplete(short | empty):
        line, cells = table.row(index)
        others = int((short | empty).sum()) - 1
        more = f" So it is with {count(others, 'other row')} of {len(short):,}." * bool(others)
        more += " If it is a title, add a header under it." * (index == 0 and not any(cells[1:]))
        if len(cells) < needed:
            raise table.error(
                line,
                f"expected {count(width, 'field')} ({table.format}), found {len(cells)}: "
                f"{some(cells)}. Complete or remove this {table.unit}.{more}",
            )
        row = triples.row(index, named=True)
        role = next(role for role, value in row.items() if value == "")
        shown = quote(" | ".join(cells))
        raise table.error(line, f"the {role} is empty in {shown}. Fill it in or remove it.{more}")
    return ~(short | empty)
