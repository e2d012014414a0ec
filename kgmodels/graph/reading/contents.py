"""From sources to the files and sheets in them, and from each of those to its format's reader."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pyoxigraph import RdfFormat

from kgmodels.errors import GraphError
from kgmodels.graph.reading import markup, node_link, obo, rdf
from kgmodels.graph.reading.delimited import text_table
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.reading.files import File, SizeLimit, Upload, open_files
from kgmodels.graph.reading.gexf import gexf
from kgmodels.graph.reading.graphml import graphml
from kgmodels.graph.reading.networkx_graphs import is_networkx, node_link_json
from kgmodels.graph.reading.openke import openke_facts
from kgmodels.graph.reading.property_graph import PropertyGraph
from kgmodels.graph.reading.tables import Table, parquet_table, python_table
from kgmodels.graph.reading.workbooks import sheets_by_role
from kgmodels.graph.wording import quote

Parsed = Table | PropertyGraph | Facts
Parts = dict[str, list[File | Parsed]]


def parts_by_role(sources: Mapping[str, Any], size_limit: SizeLimit, notes: list[str]) -> Parts:
    """Only train's source may bring other splits along. Any may bring its entities."""
    parts: Parts = {}
    for role, source in sources.items():
        if source is None:
            continue
        found = _parts(role, source, size_limit, notes)
        if role == "entities":
            parts[role] = found.get(role) or found["train"]
            continue
        if "train" not in found:
            raise GraphError(f"The {role} source holds only tables of nodes. Add the edges.")
        if role != "train":
            if found.keys() - {"train", "entities"}:
                raise GraphError(f"The {role} source holds several splits. Give one file.")
            found[role] = found.pop("train")
        for twice in parts.keys() & found.keys() - {"entities"}:
            raise GraphError(f"The train source holds a {twice} split already. Give only one.")
        found["entities"] = parts.get("entities", []) + found.get("entities", [])
        parts.update(found)
    return parts


def _parts(role: str, source: Any, size_limit: SizeLimit, notes: list[str]) -> Parts:
    if is_networkx(source):
        return {"train": [File(f"{role}.json", node_link_json(source))]}
    if not isinstance(source, str | os.PathLike | Upload):
        return {"train": [python_table(role, source)]}
    files = open_files(source, size_limit, notes)
    parts: Parts = {}
    if "train2id" in files and "train" not in files:
        numbered = openke_facts({name: found[0] for name, found in files.items()})
        parts = {split: [facts] for split, facts in numbered.items()}
    for name, part in _with_sheets(files, size_limit, notes):
        if not name.endswith("2id"):
            parts.setdefault(name, []).append(part)
    return parts


def _with_sheets(
    files: dict[str, list[File]], size_limit: SizeLimit, notes: list[str]
) -> Iterator[tuple[str, File | Table]]:
    for role, found in files.items():
        for file in found:
            if not file.is_workbook:
                yield role, file
                continue
            for inner, sheets in sheets_by_role(file, size_limit, notes).items():
                yield from ((role if inner == "train" else inner, sheet) for sheet in sheets)


def parsed(
    part: File | Parsed, is_header: Callable[[list[str]], bool], size_limit: SizeLimit
) -> Parsed:
    """A file's format shows in its first bytes, and where they leave a doubt, in its name."""
    if not isinstance(part, File):
        return part
    if part.suffix == ".parquet" or part.data[:4] == part.data[-4:] == b"PAR1":
        return parquet_table(part, size_limit)
    if markup.OPENING.match(part.data):
        return _xml(part, size_limit)
    text = part.text()
    if format := rdf.rdf_format(part, text):
        return rdf.rdf_facts(part, text, format, size_limit)
    if part.suffix in (".json", ".jsonl", ".jsonld") or node_link.OPENING.match(text):
        return _json(part, text, size_limit)
    if part.suffix == ".obo" or obo.OPENING.match(text):
        return obo.obo_facts(part.name, text)
    if part.suffix in (".owl", ".rdf", ".xml", ".graphml", ".gexf"):
        raise GraphError(f"{part.name} is neither XML nor Turtle. Save it as one of them.")
    return text_table(part.name, text, is_header)


def _json(file: File, text: str, size_limit: SizeLimit) -> Parsed:
    values = node_link.json_values(file.name, text)
    if node_link.is_linked_data(values):
        del values
        return rdf.rdf_facts(file, text, RdfFormat.JSON_LD, size_limit)
    return node_link.json_graph(file.name, values)


def _xml(file: File, size_limit: SizeLimit) -> Parsed:
    document = markup.opened(file, size_limit)
    if reader := {"graphml": graphml, "gexf": gexf}.get(document.root):
        return reader(file.name, document, size_limit)
    is_rdf = document.root == "RDF" or file.suffix == ".rdf"
    if not is_rdf:
        kind = "OWL/XML" if document.root == "Ontology" else f"XML of {quote(document.root)}"
        raise GraphError(f"{file.name} holds {kind}. Save it as RDF/XML, GraphML, GEXF or CSV.")
    return rdf.rdf_facts(file, document.text, RdfFormat.RDF_XML, size_limit)
