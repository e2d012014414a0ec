"""OBO ontologies. A term's links are triples, and its other clauses describe it."""

import re
from collections import Counter
from typing import Any

import fastobo
import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading.facts import ATTRIBUTE, Facts
from kgmodels.graph.reading.property_graph import Records
from kgmodels.graph.wording import count, some

OPENING = re.compile(r"\s*+(?:format-version:|\[Term\]\s*\n)")
LINKS = ("is_a", "instance_of", "disjoint_from", "equivalent_to")
UNREAD = ("intersection_of", "union_of")
"""They define a term by an expression, which no single triple states."""
COLUMNS = {"name": "label", "def": "description", "namespace": "types"}


def obo_facts(name: str, text: str) -> Facts:
    edges: list[tuple[int, str, str, str]] = []
    terms, relations, unread = Records(), [], Counter[str]()
    for number, frame in enumerate(_frames(name, text), 1):
        id_ = str(frame.id)
        if isinstance(frame, fastobo.typedef.TypedefFrame):
            relations += [(id_, c.raw_value().strip()) for c in frame if c.raw_tag() == "name"]
            continue
        values: dict[str, list[str]] = {"id": [id_]}
        for clause in frame:
            tag = clause.raw_tag()
            if tag in LINKS:
                edges.append((number, id_, tag, clause.raw_value()))
            elif tag == "relationship":
                edges.append((number, id_, str(clause.typedef), str(clause.term)))
            elif tag in UNREAD:
                unread[tag] += 1
            else:
                key, value = _described(tag, clause)
                values.setdefault(COLUMNS.get(key, ATTRIBUTE + key), []).append(value)
        terms.add(values)
    if not edges:
        raise GraphError(f"{name} holds no `is_a` or `relationship` between terms.")
    triples = pl.DataFrame(edges, ["line", "head", "relation", "tail"], orient="row")
    facts = Facts(name, "OBO", triples, unit="stanza")
    texts = terms.frame(name, facts.notes).select(pl.all().str.strip_chars().replace("", None))
    if "types" in texts.columns:
        texts = texts.with_columns(pl.col("types").str.split("|"))
    facts.texts = pl.concat([facts.texts, texts], how="diagonal")
    labels = pl.DataFrame(relations, {"id": pl.String, "label": pl.String}, orient="row")
    facts.relation_texts = pl.concat([facts.relation_texts, labels], how="diagonal")
    if unread:
        facts.notes.append(
            f"{name}: did not use {count(unread.total(), 'clause')} of {some(list(unread))}."
        )
    return facts


def _frames(name: str, text: str) -> Any:
    try:
        return fastobo.loads(text + "\n", threads=1)
    except SyntaxError as error:
        raise GraphError(
            f"{name}, line {error.lineno}: this is not valid OBO 1.4: {error.msg[:200]}."
        ) from None
    except (ValueError, OSError) as error:
        raise GraphError(f"{name} is not valid OBO 1.4: {str(error)[:200]}.") from None


def _described(tag: str, clause: Any) -> tuple[str, str]:
    if tag == "def":
        return tag, str(clause.definition)
    if tag == "synonym":
        return tag, str(clause.synonym.desc)
    if tag == "property_value":
        return str(clause.property_value.relation), str(clause.property_value.value)
    return tag, clause.raw_value()
