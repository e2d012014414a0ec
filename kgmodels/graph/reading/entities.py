"""A table of entities: the `entities` file, or the nodes that stand beside a graph's edges."""

import re

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading import values
from kgmodels.graph.reading.facts import ATTRIBUTE, code, on_one_line
from kgmodels.graph.reading.headers import id_prefix, is_own_id, plain, untyped
from kgmodels.graph.reading.tables import Table
from kgmodels.graph.wording import quote, some

WORDS = {
    "id": ("id", "entityid", "entity", "nodeid", "identifier", "iri", "uri"),
    "label": ("label", "name", "title", "entitylabel", "entityname"),
    "description": ("description", "desc", "definition", "comment", "abstract", "text"),
    "types": ("type", "types", "entitytype", "nodetype", "labels", "category", "kind"),
}
UNHEADED = {"id": 0, "label": 1, "description": 2}
OWN_TYPES = re.compile(r".*:LABEL|~labels?|_labels|labelV")
"""Graph databases mark their own columns, and call an entity's types its labels."""
OTHER_LABELS = ("name", "title", "symbol", "code")
"""Attributes that also name an entity that has no label."""


def is_header(row: list[str]) -> bool:
    return len(_positions(row)) > 1


def entity_texts(table: Table) -> pl.DataFrame:
    """One row to an id, with the columns of `TEXTS` and one for each attribute."""
    top = table.top()
    header = table.names or _take_header(table, top)
    if table.rows.is_empty():
        raise GraphError(f"{table.name} lists no entities: it is empty, or has only a header.")
    if table.format == "space-separated" or (not header and max(map(len, top)) < 2):
        raise table.error(
            table.rows["line"][0],
            "expected an id, a label and a description, separated by tabs, commas or semicolons.",
        )
    table.refuse_wider(len(header or UNHEADED))
    positions = _positions(header or []) or dict(list(UNHEADED.items())[: len(header or UNHEADED)])
    if header and not table.names:
        table.drop_repeats(header)
    _prefer_biolink(table, header or [], positions)
    for index in table.skip_incomplete(table.column(positions["id"]) == ""):
        raise table.error(table.row(index)[0], "the id is empty. Fill it in or remove the row.")

    attributes = _attributes(table, header or [], set(positions.values()))
    texts = table.select({role: positions.get(role) for role in WORDS} | attributes)
    if table.unit == "line":
        texts = texts.with_columns(values.ungrouped_as(table.cells, texts[n]) for n in attributes)
    prefix = id_prefix(header[positions["id"]]) if header else ""
    texts = texts.with_columns(
        pl.exclude("line", "id", "types").replace("", None),
        id=prefix + on_one_line(pl.col("id")).str.normalize("NFC"),
        types=_types(texts["types"]),
    )
    texts = _one_row_each(table, texts)
    labels = [name for word in OTHER_LABELS for name in attributes if plain(name) == word]
    return texts.with_columns(label=pl.coalesce("label", *labels).str.normalize("NFC"))


def _take_header(table: Table, top: list[list[str]]) -> list[str] | None:
    found = next((index for index, row in enumerate(top) if is_header(row)), None)
    if found is None and top:
        # With only attributes beside it, the id's word counts in the first full row alone.
        first = max(range(len(top)), key=lambda index: sum(map(bool, top[index])))
        at = _positions(top[first]).get("id")
        if at is not None and plain(top[first][at]) in ("id", plain(top[first][0])):
            found = first
    if found is None:
        return None
    table.rows = table.rows.slice(found + 1)
    return top[found]


def _positions(row: list[str]) -> dict[str, int]:
    row = [name.strip(' "') for name in row]
    own = {
        "id": [i for i, name in enumerate(row) if is_own_id(name)],
        "types": [i for i, name in enumerate(row) if OWN_TYPES.fullmatch(name)],
    }
    cells = ["" if i in own["types"] else plain(untyped(name)) for i, name in enumerate(row)]
    positions = {}
    for role, words in WORDS.items():
        if found := own.get(role) or [cells.index(word) for word in words if word in cells]:
            positions[role] = found[0]
    if "id" not in positions and positions and re.search(r"([_ ]id|Id|[_ ]ID)$", row[0]):
        positions["id"] = 0
    if "id" not in positions and "label" in positions:
        # `name, description`: the triples call the entity by its name.
        positions["id"] = positions.pop("label")
    return positions if "id" in positions else {}


def _prefer_biolink(table: Table, header: list[str], positions: dict[str, int]) -> None:
    """KGX has an entity's types in `category`, and something else in `type`."""
    if "category" in header and "biolink:" in table.column(header.index("category"), 1)[0]:
        positions["types"] = header.index("category")


def _attributes(table: Table, header: list[str], taken: set[int]) -> dict[str, int]:
    attributes: dict[str, int] = {}
    unused = []
    for position, written in enumerate(header):
        name = ATTRIBUTE + untyped(written)
        if position in taken or not written:
            continue
        if name in attributes or written.endswith(":IGNORE"):
            unused.append(written)
        else:
            attributes[name] = position
    if unused:
        table.notes.append(f"{table.name}: did not use {some(unused)}.")
    return attributes


def _types(cells: pl.Series) -> pl.Series:
    distinct, codes = code(cells)
    alone = set(distinct)
    lists = [_listed(text, alone) or None for text in distinct.str.normalize("NFC")]
    return pl.Series(lists, dtype=pl.List(pl.String)).gather(codes)


def _listed(text: str, alone: set[str]) -> list[str]:
    """`A|B`, `A;B`, `:A:B` or `["A", "B"]`. A comma may also be part of one type's name."""
    if text.startswith(":"):
        parts = text.split(":")
    elif text.startswith("[") and text.endswith("]"):
        parts = [part.strip(" '\"") for part in text[1:-1].split(",")]
    elif re.search("[|;]", text):
        parts = re.split("[|;]", text)
    else:
        parts = [part.strip() for part in text.split(",")]
        if alone.isdisjoint(parts) and any(" " in part for part in parts):
            parts = [text]
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))


def _one_row_each(table: Table, texts: pl.DataFrame) -> pl.DataFrame:
    """An entity may be listed again for each of its types, but not with other text."""
    if texts["id"].is_unique().all():
        return texts.drop("line")
    text = pl.col("label", "description")
    differing = texts.filter(pl.any_horizontal(text != text.drop_nulls().first().over("id")))
    for line, id_ in differing.select("line", "id").head(1).iter_rows():
        raise table.error(line, f"{quote(id_)} is listed again with other text. Keep one row.")
    types = pl.col("types").drop_nulls().explode().unique(maintain_order=True)
    others = pl.exclude("line", "types").drop_nulls().first()
    merged = texts.group_by("id", maintain_order=True).agg(others, types)
    return merged.with_columns(pl.when(pl.col("types").list.len() > 0).then("types"))
