"""N-Triples and Turtle. Literals are not entities, but some of them name and describe one."""

import hashlib
import re
from functools import cache
from itertools import accumulate
from typing import Any

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from kgmodels.errors import GraphError
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.reading.files import File, SizeLimit
from kgmodels.graph.wording import count

FORMATS = {
    ".nt": RdfFormat.N_TRIPLES,
    ".ttl": RdfFormat.TURTLE,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
}
OPENING = re.compile(
    r"(?:\s*+#.*+\n)*+\s*+"
    r"(?:@prefix\s|@base\s|(?i:prefix)\s+\S*:\s*<|(?:<\S*>|_:\S+)[ \t]+<\S*>[ \t].*[.;,][ \t]*\n)"
)
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
TEXT_PREDICATES = {f"{RDFS}label": "label", f"{RDFS}comment": "description"}
DEEPEST = 500
BASE = "relative:/"
"""Stands in for the document's own address, which an upload does not have."""


def rdf_format(file: File, text: str) -> RdfFormat | None:
    return FORMATS.get(file.suffix) or (RdfFormat.TURTLE if OPENING.match(text) else None)


def rdf_facts(file: File, text: str, format: RdfFormat, size_limit: SizeLimit) -> Facts:
    size_limit.spent -= len(file.data)  # Prefixes pack names, so the statements count instead.
    # The parser copies nested triples by recursion, which would overflow its stack.
    steps = (1 if mark[0] == "<<(" else -1 for mark in re.finditer(r"<<\(|\)>>", text))
    if "<<(" in text and max(accumulate(steps)) > DEEPEST:
        raise GraphError(f"{file.name} nests triples over {DEEPEST} deep. Flatten them.")
    name_of = _Namer(text)
    edges: list[tuple[int, str, str, str]] = []
    texts: list[tuple[str, str, str, str]] = []
    literals = nested = 0
    try:
        for number, statement in enumerate(parse(text, format, base_iri=BASE, lenient=True), 1):
            value, predicate = statement.object, statement.predicate.value
            if isinstance(value, Literal):
                literals += 1
                if kind := TEXT_PREDICATES.get(predicate):
                    subject = name_of(statement.subject)
                    texts.append((subject, kind, value.language or "", value.value))
                    size_limit.spend(len(subject) + len(texts[-1][3]), file.name)
            elif isinstance(value, NamedNode | BlankNode):
                head, tail = name_of(statement.subject), name_of(value)
                edges.append((number, head, predicate.removeprefix(BASE), tail))
                size_limit.spend(len(head) + len(predicate) + len(tail), file.name)
            else:
                nested += 1
    except SyntaxError as error:
        reason = re.sub(r"^Parser error .*?: ", "", error.msg)[:300]
        raise GraphError(
            f"{file.name}, line {error.lineno}: this is not valid {format.name}. {reason}"
        ) from None
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise GraphError(f"{file.name} has a literal or IRI of over 16 MiB. Shorten it.") from None
    if not edges:
        raise GraphError(f"{file.name} holds no statement that links two resources.")
    schema = {"line": pl.UInt32, "head": pl.String, "relation": pl.String, "tail": pl.String}
    triples = pl.DataFrame(edges, schema, orient="row")
    facts = Facts(file.name, format.name, triples, texts=_best(texts), unit="statement")
    facts.iris, facts.blank_nodes = True, name_of.written
    if literals:
        facts.notes.append(
            f"{file.name}: {count(literals, 'literal statement')} did not become edges; "
            f"{len(texts):,} of them gave labels and descriptions."
        )
    if nested:
        facts.notes.append(f"{file.name}: skipped {count(nested, 'statement')} about statements.")
    return facts


class _Namer:
    """The parser names `[ … ]` nodes at random. Here they get the same names at every reading."""

    def __init__(self, text: str) -> None:
        self._hexadecimal = cache(lambda: set(re.findall(r"_:([0-9a-f]+)", text)))
        self._prefix = cache(lambda: hashlib.sha256(text.encode()).hexdigest()[:8])
        self._anonymous: dict[str, int] = {}
        self.written: dict[str, str] = {}

    def __call__(self, node: Any) -> str:
        name: str = node.value
        if not isinstance(node, BlankNode):
            return name.removeprefix(BASE) or BASE
        if not re.fullmatch(r"[0-9a-f]{20,}", name) or name in self._hexadecimal():
            self.written[f"_:{name}"] = f"_:{self._prefix()}.{name}"
            return f"_:{name}"
        return f"_:{self._prefix()}-{self._anonymous.setdefault(name, len(self._anonymous))}"


def _best(texts: list[tuple[str, str, str, str]]) -> pl.DataFrame:
    """One label and one description per resource: untagged, else English, else any."""
    schema = dict.fromkeys(("id", "kind", "language", "text"), pl.String)
    language = pl.col("language")
    return (
        pl.DataFrame(texts, schema, orient="row")
        .with_columns(pl.col("text").str.replace_all("\0", "").str.strip_chars())
        .sort(language != "", ~language.str.contains("^en(-|$)"), "language", "text")
        .group_by("id")
        .agg(
            pl.col("text").filter(pl.col("kind") == kind).first().alias(kind)
            for kind in TEXT_PREDICATES.values()
        )
    )
