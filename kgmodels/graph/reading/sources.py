"""Choosing the reader for each source, and the checks that hold for all of them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES, Split
from kgmodels.graph.reading import checks, entity_texts, tabular
from kgmodels.graph.reading.delimited import text_table
from kgmodels.graph.reading.facts import Coded, Facts, code_columns, normalized
from kgmodels.graph.reading.files import File, SizeLimit, Upload, open_files
from kgmodels.graph.reading.headers import Columns, parse_columns
from kgmodels.graph.reading.openke import openke_facts
from kgmodels.graph.reading.rdf import rdf_facts, rdf_format
from kgmodels.graph.reading.tables import parquet_table, python_table
from kgmodels.graph.wording import quote

Source = str | Path | Upload | pl.DataFrame | pl.LazyFrame | Iterable[Any]
"""A file, folder or archive; a Polars or pandas data frame; or rows such as a list of triples."""

MAX_NAME_LENGTH = 2000


@dataclass
class Reading:
    """Everything that was read for one graph, before numbering and splitting."""

    facts: dict[Any, Facts] = field(default_factory=dict)
    """By split, or by `add` and `remove` for an update."""
    texts: pl.DataFrame | None = None
    """The `entities` file."""
    texts_name: str = ""

    @property
    def notes(self) -> list[str]:
        return [note for facts in self.facts.values() for note in facts.notes]


def read_sources(
    sources: Mapping[str, Source | None],
    columns: Columns | None = None,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
    known: pl.DataFrame | None = None,
) -> Reading:
    """Read each role's source. `known` are triples from before, which help to judge new ones."""
    size_limit, names = SizeLimit(max_bytes), parse_columns(columns)
    reading = Reading()
    for role, content in _contents(sources, size_limit).items():
        if role == "entities":
            _read_texts(reading, content, size_limit)
        else:
            facts = _read_facts(role, content, names, size_limit)
            reading.facts[role] = _checked(facts, max_name_length)
    _check_layout(reading, known)
    return reading


def _contents(sources: Mapping[str, Source | None], size_limit: SizeLimit) -> dict[str, Any]:
    contents: dict[str, Any] = {}
    for role, source in sources.items():
        if source is None:
            continue
        found: Mapping[Any, Any] = {"train": source}
        if isinstance(source, str | os.PathLike | Upload):
            files = open_files(source, size_limit)
            found = {role: file for role, file in files.items() if not role.endswith("2id")}
            if "train" not in files:
                numbered: Mapping[Split, Any] = openke_facts(files)
                found = {**found, **numbered}
        if role != "train":
            if len(found) > 1:
                raise GraphError(f"The {role} source holds several splits. Give one file.")
            found = {role: found["train"]}
        for twice in contents.keys() & found.keys() - {"entities"}:
            raise GraphError(f"The train source holds a {twice} split already. Give only one.")
        contents.update(found)
    return contents


def _read_facts(role: str, content: Any, columns: list[str] | None, size_limit: SizeLimit) -> Facts:
    if isinstance(content, Facts):
        return content
    if not isinstance(content, File):
        return tabular.table_facts(python_table(role, content), columns)
    if _is_parquet(content):
        return tabular.table_facts(parquet_table(content, size_limit), columns)
    text = content.text()
    if format := rdf_format(content, text):
        return rdf_facts(content, text, format, size_limit)
    if re.match(r'\s*+(\{\s*"|\[\s*[\[{"]|<\?xml|<!DOCTYPE|<html)', text, re.IGNORECASE):
        raise GraphError(f"{content.name} holds JSON, XML or HTML. Save it as CSV, TSV or Turtle.")
    table = text_table(content.name, text, lambda row: tabular.is_header(row, columns, []))
    return tabular.table_facts(table, columns)


def _read_texts(reading: Reading, content: Any, size_limit: SizeLimit) -> None:
    if not isinstance(content, File):
        table = python_table("entities", content)
    elif _is_parquet(content):
        table = parquet_table(content, size_limit)
    else:
        table = text_table(content.name, content.text(), entity_texts.is_header)
    reading.texts, reading.texts_name = entity_texts.entity_texts(table), table.name


def _is_parquet(file: File) -> bool:
    return file.suffix == ".parquet" or file.data[:4] == file.data[-4:] == b"PAR1"


def _checked(facts: Facts, max_name_length: int) -> Facts:
    """Refuse names that cannot be meant, and give each accented letter one spelling."""
    for role, (names, codes) in code_columns(facts.triples).items():
        long = names.str.len_chars() > max_name_length
        for wrong, problem in (
            (long, f"is over the limit of {max_name_length:,} characters. Use a shorter id"),
            (names.str.contains("[\n\r]"), "holds a line break. Look for a stray quote"),
            (names.str.contains("\0"), "holds a NUL character. Remove it"),
        ):
            if wrong.any():
                rows = facts.triples.filter(pl.col(role).is_in(names.filter(wrong).implode()))
                line, name = rows.select("line", role).row(0)
                raise GraphError(f"{facts.where(line)}: the {role} {quote(name)} {problem}.")
        facts.coded[role] = Coded(normalized(names), codes)
        if not names.equals(facts.coded[role].names):
            facts.triples = facts.triples.with_columns(pl.col(role).str.normalize("NFC"))
    facts.texts = facts.texts.with_columns(pl.col("id", "label").str.normalize("NFC"))
    return facts


def _check_layout(reading: Reading, known: pl.DataFrame | None) -> None:
    if not reading.facts:
        return
    files, before = reading.facts.values(), [] if known is None else [known]
    whole = [facts.triples.select(ROLES) for facts in files] + before
    certain = [facts.triples.select(ROLES).slice(facts.first_row_assumed) for facts in files]
    spellings = [facts.coded["relation"].names for facts in files] + [t["relation"] for t in before]
    has_variants = checks.loosely(pl.concat(spellings).unique()).is_duplicated().any()
    for facts in files:
        if facts.first_row_assumed:
            checks.refuse_unknown_header(facts, pl.concat(certain + before))
            checks.refuse_buried_header(facts)
        if facts.order_assumed:
            checks.refuse_wrong_order(facts, known)
        if has_variants and facts.columns and facts is not reading.facts.get("remove"):
            relations = pl.concat(whole).group_by("relation").len("count")
            checks.refuse_misspelt_relation(facts, relations)
