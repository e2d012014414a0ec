"""What reading one file gives."""

from dataclasses import dataclass, field

import polars as pl

TEXTS = pl.Schema({"id": pl.String(), "label": pl.String(), "description": pl.String()})


@dataclass
class Facts:
    name: str
    format: str
    triples: pl.DataFrame
    """`line`, `head`, `relation` and `tail`, in the file's order."""
    columns: list[str] = field(default_factory=list)
    """The columns that the triples came from, for people."""
    texts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TEXTS))
    """Labels and descriptions that the file itself carries, of entities and relations."""
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    iris: bool = False
    """The names are IRIs, whose last part serves as a label."""
    order_assumed: bool = False
    first_row_assumed: bool = False
    """No header was found, so the first row was taken for a fact."""
    names: dict[str, pl.Series] = field(default_factory=dict)
    """The distinct heads, relations and tails, once they have been checked."""

    def where(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"


def distinct_names(triples: pl.DataFrame) -> dict[str, pl.Series]:
    lists = triples.select(pl.col("head", "relation", "tail").unique().implode())
    return {column.name: column[0] for column in lists}
