"""RDF in every syntax. Literals are not entities, but name and describe one."""

import hashlib
import re
from functools import cache
from itertools import accumulate
from typing import Any

import polars as pl
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from kgmodels.errors import GraphError
from kgmodels.graph.reading import owl
from kgmodels.graph.reading.facts import TEXTS, Facts
from kgmodels.graph.reading.files import File, SizeLimit
from kgmodels.graph.reading.literals import LITERALS, described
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
    nested = 0
    try:
        for number, statement in enumerate(parse(text, format, base_iri=BASE, lenient=True), 1):
            value, predicate = statement.object, statement.predicate.value
            if isinstance(value, Literal):
                subject, literal = name_of(statement.subject), value.value
                texts.append((subject, predicate, value.language or "", literal))
                size_limit.spend(len(subject) + len(predicate) + len(literal), file.name)
            elif isinstance(value, NamedNode | BlankNode):
                head, tail = name_of(statement.subject), name_of(value)
                edges.append((number, head, predicate.removeprefix(BASE), tail))
                size_limit.spend(len(head) + len(predicate) + len(tail), file.name)
            else:
                nested += 1
    except SyntaxError as error:
        reason = re.sub(r"^Parser error .*?: ", "", error.msg)[:300]
        if format == RdfFormat.JSON_LD and re.search("remote context|LoadDocument", reason):
            raise GraphError(
                f"{file.name} refers to a JSON-LD context elsewhere, which kgmodels never fetches. "
                "Put the context itself in the file's `@context`."
            ) from None
        where = f"{file.name}, line {error.lineno}" if error.lineno else file.name
        raise GraphError(f"{where}: this is not valid {format.name}. {reason}") from None
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise GraphError(f"{file.name} has a literal or IRI of over 16 MiB. Shorten it.") from None
    if not edges:
        raise GraphError(f"{file.name} holds no statement that links two resources.")
    schema = {"line": pl.UInt32, "head": pl.String, "relation": pl.String, "tail": pl.String}
    notes = []
    if texts:
        notes.append(
            f"{file.name}: {count(len(texts), 'literal statement')} did not become edges, but "
            "labels, descriptions and attributes."
        )
    triples, annotations = owl.simplified(
        file.name, pl.DataFrame(edges, schema, orient="row"), notes
    )
    annotations = annotations.select(
        id="head", predicate="relation", language=pl.lit(""), text="tail"
    )
    literals = pl.concat([pl.DataFrame(texts, LITERALS, orient="row"), annotations])
    facts = Facts(file.name, format.name, triples, notes=notes, unit="statement", iris=True)
    facts.texts, facts.blank_nodes = described(file.name, literals, notes), name_of.written
    facts.relation_texts = facts.texts.select(TEXTS.names())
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
