"""Reading all the sources of one graph, and the checks that hold across them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from kgmodels.errors import GraphError, TooLargeError
from kgmodels.graph.graph import NEGATIVES, ROLES, Graph
from kgmodels.graph.reading import checks, contents, entities, matching, names, tabular
from kgmodels.graph.reading.facts import ASSERTING, Facts
from kgmodels.graph.reading.files import SizeLimit, Upload
from kgmodels.graph.reading.headers import Columns, parse_columns
from kgmodels.graph.reading.merging import merged
from kgmodels.graph.reading.options import PLAIN, EdgeOptions
from kgmodels.graph.reading.property_graph import PropertyGraph
from kgmodels.graph.wording import count, quote

Source = str | Path | Upload | pl.DataFrame | pl.LazyFrame | Iterable[Any]
"""A file, folder or archive; a data frame; a NetworkX graph; or rows such as a list of triples."""

MAX_NAME_LENGTH = 2000


@dataclass
class Reading:
    """Everything that was read for one graph, before numbering and splitting."""

    options: EdgeOptions = PLAIN
    files: list[tuple[str, Facts]] = field(default_factory=list)
    """Each file of triples as it was read, with its role: a split, the name of its negatives,
    `inference`, or for an update `add` or `remove`."""
    facts: dict[Any, Facts] = field(default_factory=dict)
    """By role, the triples of its files together, and undirected ones in both directions."""
    marked_false: list[tuple[str, Facts]] = field(default_factory=list)
    """The rows that were taken out of those files for being marked as false."""
    texts: list[tuple[str, pl.DataFrame]] = field(default_factory=list)
    """Each table of entities, with its name."""
    other_notes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return [note for _, facts in self.files for note in facts.notes] + self.other_notes

    def false(self, role: str) -> pl.DataFrame:
        """A role's false triples: its rows marked so, and its file of negatives."""
        files = [facts for name, facts in self.marked_false if name == role]
        files += [facts for name, facts in self.files if name == f"{role}_negatives"]
        none = pl.DataFrame(schema=dict.fromkeys(ROLES, pl.String))
        return pl.concat([none, *(file.triples.select(ROLES) for file in files)])


def read_sources(
    sources: Mapping[str, Source | None],
    columns: Columns | None = None,
    max_bytes: int | None = None,
    max_name_length: int = MAX_NAME_LENGTH,
    earlier: Graph | None = None,
    options: EdgeOptions = PLAIN,
) -> Reading:
    """Read each role's source. An update's names are those of the `earlier` graph."""
    size_limit, stated = SizeLimit(max_bytes), parse_columns(columns)
    reading = Reading(options)
    parts = contents.parts_by_role(sources, size_limit, reading.other_notes)
    for part in parts.pop("entities", []):
        _read_texts(reading, contents.parsed(part, entities.is_header, size_limit), earlier)
    for role, part in [(role, part) for role, found in parts.items() for part in found]:
        try:
            parsed = contents.parsed(
                part, lambda row: tabular.is_header(row, stated, []), size_limit
            )
            facts = _as_facts(parsed, stated, options if role in ASSERTING else PLAIN)
        except GraphError as error:
            # A folder's `test_negatives` may be for another program, and the graph needs none.
            is_spare = role in NEGATIVES.values() and sources.get(role) is None
            if not is_spare or isinstance(error, TooLargeError):
                raise
            reading.other_notes.append(f"Did not use a file of false triples. {error}")
            continue
        if len(facts.columns) == 2:
            _name_relation(facts, by_file=role != "test" and len(parts[role]) > 1)
        if role in NEGATIVES.values():
            _refuse_true(facts)
        elif role in ASSERTING and (false := _take_false(facts)):
            names.check_names(false, max_name_length)
            if earlier:
                matching.match_triples(false, earlier)
            reading.marked_false.append((role, false))
        names.check_names(facts, max_name_length)
        if facts.iris:
            names.scope_blank_nodes(role, facts, [other for _, other in reading.files], earlier)
        elif earlier:
            matching.match_triples(facts, earlier)
        reading.files.append((role, facts))
    checks.check_layout(reading.files, earlier)
    for role in dict(reading.files):
        files = [facts for name, facts in reading.files if name == role]
        reading.facts[role] = merged(role, files, options, earlier, reading.other_notes)
    return reading


def _as_facts(parsed: contents.Parsed, columns: list[str] | None, options: EdgeOptions) -> Facts:
    if isinstance(parsed, Facts):
        return parsed
    if isinstance(parsed, PropertyGraph):
        return parsed.facts(columns, options)
    return tabular.table_facts(parsed, columns, options)


def _read_texts(reading: Reading, parsed: contents.Parsed, earlier: Graph | None) -> None:
    if isinstance(parsed, Facts):
        texts = parsed.texts
    else:
        table = parsed.node_table() if isinstance(parsed, PropertyGraph) else parsed
        texts = entities.entity_texts(table)
        reading.other_notes += table.notes
    if earlier:
        texts = matching.with_ids(texts, ["id"], earlier.entities, parsed.name, [])
    reading.texts.append((parsed.name, texts))


def _name_relation(facts: Facts, *, by_file: bool) -> None:
    """Among several tables of edges, one that names no relation is the table of one."""
    relation = tabular.EDGE_RELATION
    if by_file:
        file = PurePosixPath(facts.name).name.split(".")[0]
        name = facts.name.partition(", sheet ")[2][1:-1] or file
        relation = re.sub(r"[-_ ]?(part)?[-_]?\d*$", "", name) or relation
        facts.triples = facts.triples.with_columns(relation=pl.lit(relation))
    facts.notes.append(f"{facts.name} is an edge list: its one relation is {quote(relation)}.")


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
