"""Predictions, discoveries and a question's answers as one kind of table, to hand over."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from kgmodels.errors import QueryError
from kgmodels.explanations import Rule
from kgmodels.graph import ROLES, Vocabulary
from kgmodels.graph.changes import Fact, numbered
from kgmodels.prediction import fact_files
from kgmodels.prediction.facts import LabelledFact, Predictions, name_facts
from kgmodels.prediction.multistep.answers import QueryAnswer
from kgmodels.prediction.paths import PathFinder
from kgmodels.prediction.predictor import Prediction, Predictor
from kgmodels.prediction.scoring import resolve_triples
from kgmodels.prediction.shortlist_formats import ShortlistFormat, format_of
from kgmodels.prediction.table_files import write_table

MOST_EXPLAINED = 500

Found = Iterable[QueryAnswer] | Iterable[Prediction] | pl.DataFrame | Iterable[Sequence[str]]
Reviews = Callable[[list[Fact]], Sequence[str | None]]
"""What was decided about each fact, if anything."""

_NAMES = [*ROLES, *(f"{role}_label" for role in ROLES)]


@dataclass(frozen=True)
class Shortlist:
    table: pl.DataFrame
    """A row per fact, or per answer of a question."""
    new_facts: pl.DataFrame
    """Those of its facts that the graph lacks and no reviewer rejected, and the accepted ones."""

    def write(
        self, target: str | PathLike[str] | IO[bytes], format: ShortlistFormat | None = None
    ) -> None:
        """By `format`, or by a path's extension. `.nt` and `.zip`, for Neo4j, get `new_facts`."""
        if isinstance(target, str | PathLike):
            format = format or format_of(Path(target))
            with Path(target).open("wb") as file:
                self.write(file, format)
        elif format == "nt":
            fact_files.write_ntriples(self.new_facts, target)
        elif format == "neo4j":
            fact_files.write_neo4j(self.new_facts, target)
        else:
            write_table(self.table, target, format)

    def made_by(self, **source: str | int) -> "Shortlist":
        """With a last column for each keyword."""
        columns = [pl.lit(value).alias(name) for name, value in source.items()]
        return Shortlist(self.table.with_columns(columns), self.new_facts.with_columns(columns))


def make_shortlist(
    predictor: Predictor, finder: PathFinder, found: Found, reviews: Reviews | None
) -> Shortlist:
    if isinstance(found, pl.DataFrame):
        facts = _of_frame(predictor, found)
        return _of_facts(_described(predictor, finder, facts, reviews))
    rows: list[Any] = found.triples() if isinstance(found, Predictions) else [*found]
    if rows and isinstance(rows[0], Prediction):
        raise QueryError("Give the list that predict returned, or else (head, relation, tail).")
    if not rows or not isinstance(rows[0], QueryAnswer):
        facts = _as_frame(name_facts(predictor, resolve_triples(predictor.graph, rows)))
        return _of_facts(_described(predictor, finder, facts, reviews))
    return _of_answers(predictor, finder, rows, reviews)


def _of_facts(facts: pl.DataFrame) -> Shortlist:
    order = [f"{role}{part}" for role in ROLES for part in ("", "_label", "_type")]
    order.remove("relation_type")
    table = facts.select(*order, "confidence", "known", "paths", "review")
    review = pl.col("review").fill_null("")
    is_new = (pl.col("known").is_null() & (review != "rejected")) | (review == "accepted")
    return Shortlist(table.with_row_index("rank", 1), table.filter(is_new))


def _of_answers(
    predictor: Predictor, finder: PathFinder, answers: list[QueryAnswer], reviews: Reviews | None
) -> Shortlist:
    stated = [fact for answer in answers for fact in answer.facts if not fact.negated]
    distinct = _as_frame(stated).unique(ROLES, keep="first", maintain_order=True)
    described = _described(predictor, finder, distinct, reviews, pl.col("confidence") < 1)
    notes = {row[:3]: row[3:] for row in described.select(*ROLES, "paths", "review").rows()}

    def noted(answer: QueryAnswer, column: int) -> str | None:
        own = [(f, notes[f.head, f.relation, f.tail]) for f in answer.facts if not f.negated]
        return "\n".join(f"{fact}: {note[column]}" for fact, note in own if note[column]) or None

    def in_words(answer: QueryAnswer) -> str:
        return "\n".join(
            f"{fact} ({'known' if fact.known and fact.confidence == 1 else _percent(fact)})"
            for fact in answer.facts
        )

    ids = [answer.entity for answer in answers]
    table = pl.DataFrame(
        {
            "entity": ids,
            "label": [answer.label for answer in answers],
            "type": _types(predictor.graph.entities, ids),
            "confidence": [answer.confidence for answer in answers],
            "proofs": [answer.proofs for answer in answers],
            "facts": list(map(in_words, answers)),
            "paths": pl.Series([noted(answer, 0) for answer in answers], dtype=pl.String),
            "review": pl.Series([noted(answer, 1) for answer in answers], dtype=pl.String),
        }
    )
    return Shortlist(table.with_row_index("rank", 1), _of_facts(described).new_facts)


def _percent(fact: LabelledFact) -> str:
    return f"{fact.confidence or 0:.1%}"


def _as_frame(facts: Sequence[LabelledFact]) -> pl.DataFrame:
    schema = dict.fromkeys(_NAMES, pl.String()) | {"confidence": pl.Float64()}
    return pl.DataFrame({name: [getattr(fact, name) for fact in facts] for name in schema}, schema)


def _of_frame(predictor: Predictor, frame: pl.DataFrame) -> pl.DataFrame:
    """A discovery keeps the confidences that it found."""
    if {*_NAMES, "confidence"} <= set(frame.columns):
        return frame.select(*_NAMES, pl.col("confidence").cast(pl.Float64))
    if not set(ROLES) <= set(frame.columns):
        raise QueryError("Name the frame's columns head, relation and tail.")
    triples = resolve_triples(predictor.graph, list(frame.select(ROLES).rows()))
    return _as_frame(name_facts(predictor, triples))


def _described(
    predictor: Predictor,
    finder: PathFinder,
    facts: pl.DataFrame,
    reviews: Reviews | None,
    needs_paths: pl.Expr | bool = True,
) -> pl.DataFrame:
    """A name may have left the graph since a discovery. Its facts keep their rows."""
    graph, named = predictor.graph, facts.select(ROLES).rows()
    triples = numbered(named, graph.entities, graph.relations)
    is_named = (triples >= 0).all(1)
    known = predictor.known.splits(*triples.T)
    known[~is_named] = None
    is_rejected = is_named & predictor.known.are_rejected(*triples.T)
    decided = reviews(named) if reviews else ["rejected" if no else None for no in is_rejected]
    wanted = is_named & facts.with_columns(wanted=needs_paths)["wanted"].to_numpy()

    by_query = defaultdict(list)
    for head, relation, tail in np.unique(triples[wanted][:MOST_EXPLAINED], axis=0).tolist():
        by_query[head, relation].append(tail)
    paths = {
        (*query, tail): " | ".join(f"{path.text} ({_record(path.rule)})" for path in found) or None
        for query, tails in by_query.items()
        for tail, found in zip(tails, finder.paths(*query, tails), strict=True)
    }
    columns = {f"{end}_type": _types(graph.entities, facts[end].to_list()) for end in ROLES[::2]}
    return facts.with_columns(
        **columns,
        known=pl.Series(known.tolist(), dtype=pl.String),
        paths=pl.Series([paths.get(tuple(row)) for row in triples.tolist()], dtype=pl.String),
        review=pl.Series(decided, dtype=pl.String),
    )


def _record(rule: Rule) -> str:
    return f"right for {rule.holds:,} of {rule.applies:,} such paths"


def _types(names: Vocabulary, ids: list[str]) -> pl.Series:
    types = [names.types[place] if place >= 0 else () for place in names.positions(ids).tolist()]
    return pl.Series(["|".join(own) or None for own in types], dtype=pl.String)
