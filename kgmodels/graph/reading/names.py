"""The rules that hold for the names in a file of any format."""

import re
from collections.abc import Sequence

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.graph import ROLES, Graph
from kgmodels.graph.reading.facts import Coded, Facts, code_columns, normalized, on_one_line
from kgmodels.graph.wording import count, quote

SHORTEN = "Use a shorter id, or raise `max_name_length`"


def check_names(facts: Facts, max_name_length: int) -> None:
    """Refuse names that cannot be meant, and give each accented letter one spelling."""
    coded = code_columns(facts.triples)
    broken = {r: c.names.filter(c.names.str.contains("[\n\r]")) for r, c in coded.items()}
    if any(map(len, broken.values())):
        _join_lines(facts, broken, {*coded["head"].names, *coded["relation"].names})
        coded = code_columns(facts.triples)
    for role, (names, codes) in coded.items():
        long = names.str.len_chars() > max_name_length
        for wrong, problem in (
            (long, f"is over the limit of {max_name_length:,} characters. {SHORTEN}"),
            (names.str.contains("\0"), "holds a NUL character. Remove it"),
        ):
            if wrong.any():
                raise _error(facts, role, names.filter(wrong).to_list(), problem)
        facts.coded[role] = Coded(normalized(names), codes)
        if not names.equals(facts.coded[role].names):
            facts.triples = facts.triples.with_columns(pl.col(role).str.normalize("NFC"))
    composed = pl.col("id", "label").str.normalize("NFC")
    facts.texts = facts.texts.with_columns(composed)
    facts.relation_texts = facts.relation_texts.with_columns(composed)


def _join_lines(facts: Facts, broken: dict[str, pl.Series], known: set[str]) -> None:
    """A quoted name may run over several lines. Between stray quotes, those lines are rows."""

    def holds_a_row(name: str) -> bool:
        rows = (re.split(r"\s*[,;\t]\s*", line.strip()) for line in name.splitlines()[1:])
        return any(len(row) >= len(facts.columns) and known.intersection(row) for row in rows)

    for role, names in broken.items():
        if facts.unit == "line" and (stray := list(filter(holds_a_row, names))):
            raise _error(facts, role, stray, "holds a line break. Look for a stray quote")
    facts.triples = facts.triples.with_columns(on_one_line(pl.col(ROLES)))
    joined = count(pl.concat(broken.values()).n_unique(), "name")
    facts.notes.append(f"{facts.name}: put a space for the line breaks in {joined}.")


def _error(facts: Facts, role: str, names: list[str], problem: str) -> GraphError:
    line, name = facts.triples.filter(pl.col(role).is_in(names)).select("line", role).row(0)
    return GraphError(f"{facts.where(line)}: the {role} {quote(name)} {problem}.")


def scope_blank_nodes(
    role: str, facts: Facts, others: Sequence[Facts], earlier: Graph | None
) -> None:
    """A blank node's name holds only within its file, so one that is in use gets the file's prefix.

    Triples to remove can only mean stored nodes: those that this very file added, if there are any.
    """
    ends = ("head", "tail")
    taken = [] if role == "remove" else [other.coded[e].names for other in others for e in ends]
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
