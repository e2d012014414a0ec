"""What every XML format shares: a look at the document's opening, and a walk over its elements.

Expat never fetches anything, and no entity gets as far as a parser unless it is short.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers import expat

from kgmodels.errors import GraphError
from kgmodels.graph.reading.files import File, SizeLimit
from kgmodels.graph.wording import quote

OPENING = re.compile(
    rb"\xff\xfe<\0|\xfe\xff\0<|(?:\xef\xbb\xbf)?\s*+<(?:\?xml|!--|(?i:!doctype|html)|"
    rb"(?:\w+:)?(?:graphml|gexf|RDF|Ontology)\s|graphml>|gexf>)"
)
REFERENCE = re.compile(r"&([^&;\s#]+);")
LONGEST_ENTITY = 1000
"""Ontologies abbreviate their namespaces with entities. Anything longer is a way to fill memory."""


@dataclass
class Document:
    root: str = ""
    text: str = ""
    """Without its declaration, which may name an encoding that the text no longer has."""


class _RootReachedError(Exception):
    """Only an exception stops Expat."""


def opened(file: File, size_limit: SizeLimit) -> Document:
    document, encodings = Document(), ["utf-8-sig"]
    sizes: dict[str, int] = {}

    def declare(name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        sizes[name] = len(value or "") + sum(
            sizes.get(n, 0) for n in REFERENCE.findall(value or "")
        )
        later = set(REFERENCE.findall(value or "")) - sizes.keys() - {"amp", "lt", "gt", "quot"}
        if value is None or is_parameter or later or sizes[name] > LONGEST_ENTITY:
            raise GraphError(
                f"{file.name} declares the XML entity {quote(name)}, which is external or expands "
                f"to over {LONGEST_ENTITY:,} characters. Write its text in its place."
            )

    def begin(tag: str, _: object) -> None:
        document.root = tag.rpartition(":")[2]
        raise _RootReachedError

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = declare, begin
    parser.XmlDeclHandler = lambda _, encoding, __: encodings.append(encoding or "utf-8")
    with _well_formed(file.name):
        with suppress(_RootReachedError):
            parser.Parse(file.data, True)
        text = file.data.decode(encodings[-1])
    # Expat passes over a declaration that is repeated or in a comment, which others would obey.
    if text.count("<!ENTITY") != len(sizes):
        raise GraphError(f"{file.name} declares an XML entity twice, or in a comment. Remove one.")
    if sizes:
        size_limit.spend(sum(sizes.get(m[1], 0) for m in REFERENCE.finditer(text)), file.name)
    document.text = re.sub(r"\A\ufeff?(<\?xml.*?\?>)?", "", text, count=1)
    return document


def walk(name: str, document: Document) -> Iterator[tuple[str, str, Element]]:
    """`start` or `end`, the tag without its namespace, and the element."""
    with _well_formed(name):
        for event, element in iterparse(io.BytesIO(document.text.encode()), ("start", "end")):
            yield event, local(element), element


def local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@contextmanager
def _well_formed(name: str) -> Iterator[None]:
    try:
        yield
    except (expat.ExpatError, ParseError, ValueError, LookupError) as error:
        if isinstance(error, GraphError):
            raise
        raise GraphError(f"{name} is not well-formed XML: {error}.") from None
