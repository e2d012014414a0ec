"""What reading one file gives."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kgmodels.graph.graph import ROLES, SPLITS, Graph, Triples
from kgmodels.graph.grouping import runs_of

TEXTS = pl.Schema(
    {"id": pl.String(), "label": pl.String(), "description": pl.String(), "types": pl.List(str)}
)
"""What is known of a name, with nulls for the rest. Attributes are further columns of text."""
ATTRIBUTE = "@"
"""It begins the name of each attribute's column, so that one may be called `id` or `label`."""
MOST_ATTRIBUTES = 100
ASSERTING = (*SPLITS, "inference", "add")
"""The roles whose triples become facts. Others are looked up: as false, to remove or to score."""
LAST_PART = r"([^/#]+)/?$"


class Coded(NamedTuple):
    """A column as its distinct names, and each row's place among them."""

    names: pl.Series
    codes: NDArray[np.uint32]


@dataclass
class Facts:
    name: str
    format: str
    triples: pl.DataFrame
    """`line`, `head`, `relation` and `tail`, in the file's order. Where the file says so, also
    `weight`, `date` and `undirected`."""
    columns: list[str] = field(default_factory=list)
    """The columns that the triples came from, for people."""
    texts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TEXTS))
    """What the file itself says of its entities."""
    relation_texts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TEXTS))
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    iris: bool = False
    """The names are IRIs, whose last part serves as a label."""
    blank_nodes: dict[str, str] = field(default_factory=dict)
    """For each name such as `_:b0`, one that no other file has."""
    order_assumed: bool = False
    first_row_assumed: bool = False
    """No header was found, so the first row was taken for a fact."""
    false: pl.Series | None = None
    """Which triples the file marks as false, if it has a column for that."""
    coded: dict[str, Coded] = field(default_factory=dict)
    """The heads, relations and tails, once they have been checked."""

    def where(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"


def named_triples(graph: Graph, triples: Triples | None = None) -> pl.DataFrame:
    """These triples as ids: by default all of its `facts`."""
    if triples is None:
        triples = graph.facts
    entities, relations = pl.Series(graph.entities.ids), pl.Series(graph.relations.ids)
    heads, middles, tails = triples.T
    return pl.DataFrame([entities[heads], relations[middles], entities[tails]], list(ROLES))


def normalized(names: pl.Series, form: Literal["NFC", "NFKC"] = "NFC") -> pl.Series:
    """ASCII is in every normal form already, and is twenty times quicker to recognise."""
    is_ascii = names.str.len_bytes().equals(names.str.len_chars())
    return names if is_ascii else names.str.normalize(form)


def on_one_line(names: pl.Expr) -> pl.Expr:
    return names.str.replace_all(r"\s*[\n\r]\s*", " ")


def code_columns(triples: pl.DataFrame) -> dict[str, Coded]:
    with ThreadPoolExecutor() as threads:
        return dict(zip(ROLES, threads.map(code, triples.select(ROLES)), strict=True))


def code(column: pl.Series) -> Coded:
    rows, begins = runs_of(column.hash().to_numpy())
    codes = np.empty(len(column), np.uint32)
    codes[rows] = np.cumsum(begins, dtype=np.uint32) - 1
    names = column.gather(rows[begins])
    collisions = (names.gather(codes) != column).arg_true()
    if collisions.is_empty():
        return Coded(names, codes)
    more = code(column.gather(collisions))
    codes[collisions.to_numpy()] = len(names) + more.codes
    return Coded(pl.concat([names, more.names]), codes)
