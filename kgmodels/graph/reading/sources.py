"""Choosing the reader for each source, and the checks that hold for all of them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.graph import NEGATIVES, ROLES, SPLITS, Graph, Split
from kgmodels.graph.reading import checks, entity_texts, matching, tabular
from kgmodels.graph.reading.delimited import text_table
from kgmodels.graph.reading.facts import Coded, Facts, code_columns, named_triples, normalized
from kgmodels.graph.reading.files import File, SizeLimit, Upload, open_files
from kgmodels.graph.reading.headers import Columns, parse_columns
from kgmodels.graph.reading.openke import openke_facts
from kgmodels.graph.reading.rdf import rdf_facts, rdf_format
from kgmodels.graph.reading.tables import parquet_table, python_table
from kgmodels.graph.wording import count, quote

Source = str | Path | Upload | pl.DataFrame | pl.LazyFrame | Iterable[Any]
"""A file, folder or archive; a Polars or pandas data frame; or rows such as a list of triples."""

MAX_NAME_LENGTH = 2000
SHORTEN = "Use a shorter id, or raise `max_name_length`"
ASSERTING = (*SPLITS, "add")
"""The roles whose triples become facts. Others are looked up: as false, to remove or to score."""


@dataclass
class Reading:
    """Everything that was read for one graph, before numbering and splitting."""

    facts: dict[Any, Facts] = field(default_factory=dict)
    """By split or the name of its negatives, or by `add` and `remove` for an update."""
    marked_false: dict[str, Facts] = field(default_factory=dict)
    """The rows that were taken out of those files for being marked as false."""
    texts: pl.DataFrame | None = None
    """The `entities` file."""
    texts_name: str = ""
    unread: list[str] = field(default_factory=list)
    """A note for each file that was passed over."""

    @property
    def notes(self) -> list[str]:
        return [note for facts in self.facts.values() for note in facts.notes] + self.unread

    def false(self, role: str) -> pl.DataFrame:
        """A role's false triples: its rows marked so, and its file of negatives."""
        files = self.marked_false.get(role), self.facts.get(f"{role}_negatives")
        none = pl.DataFrame(schema=dict.fromkeys(ROLES, pl.String))
        return pl.concat([none, *(file.triples.select(ROLES) for file in files if file)])


def read_sources(
    sources: Mapping[str, Source | None],
    columns: Columns | None = None,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
    earlier: Graph | None = None,
) -> Reading:
    """Read each role's source. An update's names are those of the `earlier` graph."""
    size_limit, names = SizeLimit(max_bytes), parse_columns(columns)
    reading = Reading()
    for role, content in _contents(sources, size_limit).items():
        if role == "entities":
            _read_texts(reading, content, size_limit, earlier)
            continue
        try:
            facts = _read_facts(role, content, names, size_limit)
        except GraphError as error:
            # A folder's `test_negatives` may be for another program, and the graph needs none.
            is_spare = role in NEGATIVES.values() and sources.get(role) is None
            if not is_spare or isinstance(error, TooLargeError):
                raise
            reading.unread.append(f"Did not use a file of false triples. {error}")
            continue
        if role in NEGATIVES.values():
            _refuse_true(facts)
        elif role in ASSERTING and (false := _take_false(facts)):
            _check_names(false, max_name_length)
            if earlier:
                matching.match_triples(false, earlier)
            reading.marked_false[role] = false
        _check_names(facts, max_name_length)
        if facts.iris:
            _scope_blank_nodes(role, facts, reading, earlier)
        elif earlier:
            matching.match_triples(facts, earlier)
        reading.facts[role] = facts
    _check_layout(reading, earlier)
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


def _read_texts(
    reading: Reading, content: Any, size_limit: SizeLimit, earlier: Graph | None
) -> None:
    if not isinstance(content, File):
        table = python_table("entities", content)
    elif _is_parquet(content):
        table = parquet_table(content, size_limit)
    else:
        table = text_table(content.name, content.text(), entity_texts.is_header)
    reading.texts, reading.texts_name = entity_texts.entity_texts(table), table.name
    if earlier:
        reading.texts = matching.with_ids(reading.texts, ["id"], earlier.entities, table.name, [])


def _is_parquet(file: File) -> bool:
    return file.suffix == ".parquet" or file.data[:4] == file.data[-4:] == b"PAR1"


def _check_names(facts: Facts, max_name_length: int) -> None:
    """Refuse names that cannot be meant, and give each accented letter one spelling."""
    for role, (names, codes) in code_columns(facts.triples).items():
        long = names.str.len_chars() > max_name_length
        for wrong, problem in (
            (long, f"is over the limit of {max_name_length:,} characters. {SHORTEN}"),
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


def _refuse_true(facts: Facts) -> None:
    if facts.false is not None and not facts.false.all():
        line = facts.triples.filter(~facts.false)["line"][0]
        raise GraphError(
            f"{facts.where(line)}: this row is marked as true, in a file of false triples. Remove "
            "the row or that column, or give the file as the split itself."
        )


def _take_false(facts: Facts) -> Facts | None:
    if facts.false is None or not facts.false.any():
        return None
    if facts.false.all():
        raise GraphError(
            f"{facts.name} holds no facts: a column marks every row as false. If it means "
            "something else, rename or remove it."
        )
    false = replace(facts, triples=facts.triples.filter(facts.false), coded={})
    facts.triples = facts.triples.filter(~facts.false)
    facts.notes.append(f"{facts.name}: found {count(len(false.triples), 'row')} marked as false.")
    return false


def _scope_blank_nodes(role: str, facts: Facts, reading: Reading, earlier: Graph | None) -> None:
    """A blank node's name holds only within its file, so one that is in use gets the file's prefix.

    Triples to remove can only mean stored nodes: those that this very file added, if there are any.
    """
    ends = ("head", "tail")
    taken = (
        [] if role == "remove" else [f.coded[e].names for f in reading.facts.values() for e in ends]
    )
    taken.append(pl.Series(earlier.entities.ids if earlier else [], dtype=pl.String))
    used = {name for names in taken for name in names.filter(names.str.starts_with("_:"))}
    renamed = {
        name: scoped
        for name, scoped in facts.blank_nodes.items()
        if scoped in used or (name in used and role != "remove")
    }
    if renamed:
        facts.triples = facts.triples.with_columns(pl.col(ends).replace(renamed))
        facts.texts = facts.texts.with_columns(pl.col("id").replace(renamed))
        facts.coded = code_columns(facts.triples)
        nodes = count(len(renamed), "blank node")
        facts.notes.append(
            f"{facts.name}: kept {nodes} apart from those of the same name elsewhere."
        )


def _check_layout(reading: Reading, earlier: Graph | None) -> None:
    tables = {role: facts for role, facts in reading.facts.items() if facts.columns}
    if not tables:
        return
    known = named_triples(earlier) if earlier else None
    files, before = reading.facts.values(), [] if known is None else [known]
    whole = [facts.triples.select(ROLES) for facts in files] + before
    certain = [facts.triples.select(ROLES).slice(facts.first_row_assumed) for facts in files]
    spellings = [facts.coded["relation"].names for facts in files]
    spellings += [pl.Series(earlier.relations.ids)] if earlier else []
    has_variants = checks.loosely(pl.concat(spellings).unique()).is_duplicated().any()
    for role, facts in tables.items():
        others = [f.triples.select(ROLES) for f in files if f is not facts] + before
        elsewhere = pl.concat([whole[0].clear(), *others])
        unexplained = facts.order_assumed and role in ASSERTING
        if unexplained:
            checks.refuse_records(facts, elsewhere, by_header=True)
        if facts.first_row_assumed:
            checks.refuse_unknown_header(facts, pl.concat(certain + before))
            checks.refuse_buried_header(facts)
        if facts.order_assumed and len(facts.columns) == 3:
            checks.refuse_wrong_order(facts, known)
        if unexplained:
            checks.refuse_records(facts, elsewhere, by_header=False)
        if has_variants and role != "remove":
            relations = pl.concat(whole).group_by("relation").len("count")
            checks.refuse_misspelt_relation(facts, relations)
