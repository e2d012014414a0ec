"""New facts as files that a graph database loads. No spreadsheet is meant, so names are exact."""

from typing import IO
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import polars as pl
from pyoxigraph import NamedNode, RdfFormat, Triple, serialize

from kgmodels.graph import ROLES

_BASE = "urn:kgmodels:"


def write_ntriples(facts: pl.DataFrame, file: IO[bytes]) -> None:
    triples = (Triple(*map(_node, fact)) for fact in facts.select(ROLES).rows())
    serialize(triples, file, RdfFormat.N_TRIPLES)


def _node(name: str) -> NamedNode:
    """An id that is an IRI stays as it is."""
    try:
        return NamedNode(name)
    except ValueError:
        return NamedNode(_BASE + quote(name, safe=""))


def write_neo4j(facts: pl.DataFrame, file: IO[bytes]) -> None:
    """A zip of the two files that `neo4j-admin database import` takes."""
    ends = [
        facts.select(
            pl.col(end).alias("id:ID"),
            pl.col(f"{end}_label").alias("name"),
            pl.col(f"{end}_type").str.replace_many([";", "|"], [",", ";"]).alias(":LABEL"),
        )
        for end in ("head", "tail")
    ]
    properties = [name for name in facts.columns if not name.startswith((*ROLES, "known"))]
    relationships = facts.select(
        *(pl.col("head").alias(":START_ID"), pl.col("tail").alias(":END_ID")),
        pl.col("relation").alias(":TYPE"),
        *(pl.col(name).alias(f"{name}:{_neo4j_type(facts[name].dtype)}") for name in properties),
    )
    nodes = pl.concat(ends).unique("id:ID", keep="first", maintain_order=True)
    with ZipFile(file, "w") as archive:
        for name, table in (("nodes.csv", nodes), ("relationships.csv", relationships)):
            archive.writestr(ZipInfo(name), table.write_csv(), ZIP_DEFLATED)


def _neo4j_type(dtype: pl.DataType) -> str:
    return "float" if dtype.is_float() else "long" if dtype.is_integer() else "string"
