"""The `entities` file: an id, a label and a description to a row."""

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading.headers import id_prefix, plain
from kgmodels.graph.reading.tables import Table
from kgmodels.graph.wording import quote

WORDS = {
    "id": ("id", "entityid", "entity", "nodeid", "identifier", "iri", "uri"),
    "label": ("label", "name", "title", "entitylabel", "entityname"),
    "description": ("description", "desc", "definition", "comment", "abstract", "text"),
}


def is_header(row: list[str]) -> bool:
    return bool(_positions(row))


def entity_texts(table: Table) -> pl.DataFrame:
    top = table.top()
    header = table.names
    found = next((index for index, row in enumerate(top) if is_header(row)), None)
    if header is None and found is not None:
        header, table.rows = top[found], table.rows.slice(found + 1)
    if table.rows.is_empty():
        raise GraphError(f"{table.name} lists no entities: it is empty, or has only a header.")
    if table.format == "space-separated" or max(map(len, top)) < 2:
        raise table.error(
            table.rows["line"][0],
            "expected an id, a label and a description, separated by tabs, commas or semicolons.",
        )
    table.refuse_wider(len(header or WORDS))
    positions = _positions(header or []) or {role: i for i, role in enumerate(WORDS)}
    texts = table.select({role: positions.get(role) for role in WORDS})
    texts = texts.with_columns(pl.col("id", "label").str.normalize("NFC"))
    for line in texts.filter(pl.col("id") == "")["line"].head(1):
        raise table.error(line, "the id is empty. Fill it in or remove the row.")
    texts = texts.with_columns(
        id=id_prefix(header[positions["id"]] if header else "") + pl.col("id")
    )
    texts = texts.unique(list(WORDS), keep="first", maintain_order=True)
    for line, id_, *_ in texts.filter(~pl.col("id").is_first_distinct()).head(1).iter_rows():
        raise table.error(line, f"{quote(id_)} is listed again with other text. Keep one row.")
    return texts.select("id", pl.col("label", "description").replace("", None))


def _positions(row: list[str]) -> dict[str, int]:
    # Neo4j's `:LABEL` is an entity's type, not its name.
    cells = [plain(cell.replace(":LABEL", "")) for cell in row]
    positions = {}
    for role, words in WORDS.items():
        if found := [cells.index(word) for word in words if word in cells]:
            positions[role] = found[0]
    if "id" not in positions and "label" in positions:
        # `name, description`: the triples call the entity by its name.
        positions["id"] = positions.pop("label")
    return positions if "id" in positions and len(positions) > 1 else {}
