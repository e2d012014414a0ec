"""The files that a shortlist can become. The client uses this, so it imports nothing slow."""

from pathlib import Path
from typing import Literal

from kgmodels.errors import QueryError

ShortlistFormat = Literal["csv", "tsv", "parquet", "xlsx", "nt", "neo4j"]
SUFFIXES: dict[ShortlistFormat, str] = {
    "csv": "csv",
    "tsv": "tsv",
    "parquet": "parquet",
    "xlsx": "xlsx",
    "nt": "nt",
    "neo4j": "zip",
}


def format_of(file: Path) -> ShortlistFormat:
    for format, suffix in SUFFIXES.items():
        if file.suffix.lower() == f".{suffix}":
            return format
    raise QueryError(
        "Name a shortlist .csv, .tsv, .parquet or .xlsx; or for its new facts, .nt for N-Triples "
        "or .zip for Neo4j."
    )
