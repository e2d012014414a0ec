"""A table of reviewed facts, such as a shortlist whose `review` column has been filled in."""

from dataclasses import dataclass
from typing import Literal

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES
from kgmodels.graph.reading.contents import parsed, parts_by_role
from kgmodels.graph.reading.files import SizeLimit, Upload
from kgmodels.graph.reading.headers import plain
from kgmodels.graph.reading.tables import Table
from kgmodels.graph.wording import quote

Verdict = Literal["accepted", "rejected"]

VERDICTS: dict[str, Verdict] = {
    **dict.fromkeys(("accepted", "accept", "yes", "y", "true", "1"), "accepted"),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false", "0"), "rejected"),
}
HEADERS = {
    **{name: name for name in (*ROLES, "confidence", "run")},
    **dict.fromkeys(("review", "verdict", "decision"), "verdict"),
    **dict.fromkeys(("note", "notes", "comment"), "note"),
}


@dataclass(frozen=True)
class Reviewed:
    names: tuple[str, str, str]
    verdict: Verdict
    note: str | None = None
    confidence: float | None = None
    run: int | None = None


def read_decisions(upload: Upload, max_bytes: int | None = None) -> list[Reviewed]:
    """Rows without a verdict are passed over, since nobody has reviewed them yet."""
    table = _table(upload, SizeLimit(max_bytes))
    header = table.names or _take_header(table)
    if not _is_header(header):
        raise GraphError(
            f"{table.name} needs a header that names head, relation, tail and review, once each."
        )
    table.refuse_wider(len(header))
    positions = {HEADERS.get(plain(name)): position for position, name in enumerate(header)}
    rows = table.select({column: positions.get(column) for column in HEADERS.values()})
    # Files that are joined end to end repeat their header.
    rows = rows.filter(~rows["verdict"].is_in(["", header[positions["verdict"]]]))
    found = [_reviewed(table, row) for row in rows.iter_rows(named=True)]
    if not found:
        raise GraphError(f"No row of {table.name} says accepted or rejected in its review column.")
    return found


def _reviewed(table: Table, row: dict[str, str]) -> Reviewed:
    line, names = int(row["line"]), (row["head"], row["relation"], row["tail"])
    if not all(names):
        raise table.error(line, "a reviewed row needs a head, a relation and a tail.")
    if (verdict := VERDICTS.get(row["verdict"].casefold())) is None:
        raise table.error(
            line, f"write accepted, rejected or nothing, not {quote(row['verdict'])}."
        )
    if any("\0" in cell for cell in (*names, row["note"])):
        raise table.error(line, "there is a NUL character.")
    run = int(row["run"]) if row["run"].isdecimal() and len(row["run"]) < 10 else None
    return Reviewed(names, verdict, row["note"] or None, _chance(row["confidence"]), run)


def _chance(text: str) -> float | None:
    """A spreadsheet may have saved it as a percentage, or with a decimal comma."""
    try:
        chance = float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return chance if 0 <= chance <= 1 else None


def _table(upload: Upload, size_limit: SizeLimit) -> Table:
    part, *others = parts_by_role({"review": upload}, size_limit, [])["review"]
    table = parsed(part, _is_header, size_limit)
    if others or not isinstance(table, Table):
        raise GraphError(f"{upload.name} is not one table. Give one file of decisions.")
    return table


def _is_header(row: list[str]) -> bool:
    columns = [HEADERS.get(plain(name)) for name in row]
    return all(columns.count(column) == 1 for column in (*ROLES, "verdict"))


def _take_header(table: Table) -> list[str]:
    for position, row in enumerate(table.top()):
        if _is_header(row):
            table.rows = table.rows.slice(position + 1)
            return row
    return []
