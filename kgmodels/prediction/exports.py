"""Discoveries and embeddings as tables for other programs."""

from os import PathLike
from pathlib import Path
from typing import IO, Literal

import polars as pl

from kgmodels.errors import QueryError
from kgmodels.graph import Graph
from kgmodels.prediction.discovery import Found
from kgmodels.prediction.rankers import Embeddings, Ranker

Format = Literal["csv", "tsv", "parquet"]
FORMATS: tuple[Format, ...] = ("csv", "tsv", "parquet")
Vectors = Literal["entities", "relations", "inverse_relations"]


def discovery_table(graph: Graph, found: Found) -> pl.DataFrame:
    names = {"head": graph.entities, "relation": graph.relations, "tail": graph.entities}
    parts = list(zip(names.items(), found.triples.T, strict=True))
    return pl.DataFrame(
        {role: pl.Series(vocabulary.ids)[rows] for (role, vocabulary), rows in parts}
        | {"score": found.scores}
        | {
            f"{role}_label": pl.Series(vocabulary.labels)[rows]
            for (role, vocabulary), rows in parts
        }
    )


def embedding_table(graph: Graph, ranker: Ranker, of: Vectors) -> pl.DataFrame:
    if of == "entities":
        names, vectors = graph.entities, ranker.entity_vectors()
    elif of not in ("relations", "inverse_relations"):
        raise QueryError(
            f"There are vectors of entities, relations and inverse_relations: not {of!r}."
        )
    elif isinstance(base := ranker.base, Embeddings):
        names, vectors = graph.relations, base.relations.chunk(2)[of == "inverse_relations"]
    else:
        raise QueryError("This model has no relation vectors of its own. Export its members'.")
    vector = pl.Series(vectors.cpu().numpy())
    return pl.DataFrame({"id": names.ids, "label": names.labels, "vector": vector})


def write_table(
    table: pl.DataFrame, target: str | PathLike[str] | IO[bytes], format: Format | None = None
) -> None:
    """Write by `format`, or by a path's extension. Only Parquet keeps every name as it is."""
    if isinstance(target, str | PathLike):
        suffix = Path(target).suffix.lower()
        format = format or next((known for known in FORMATS if suffix == f".{known}"), None)
    if format not in FORMATS:
        raise QueryError("Name the file .csv, .tsv or .parquet.")
    file = Path(target) if isinstance(target, str | PathLike) else target
    if format == "parquet":
        table.write_parquet(file)
        return
    if "vector" in table.columns:
        columns = [f"v{position}" for position in range(table["vector"].arr.len()[0])]
        table = table.with_columns(pl.col("vector").arr.to_struct(columns)).unnest("vector")
    # A spreadsheet would run a name that begins like a formula.
    table = table.with_columns(pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'$0"))
    table.write_csv(file, separator="\t" if format == "tsv" else ",")
