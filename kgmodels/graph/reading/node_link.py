"""Graphs in JSON: node-link data as NetworkX, D3, Cytoscape and KGX write it, and APOC's export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kgmodels.errors import GraphError
from kgmodels.graph.reading.property_graph import PropertyGraph, as_text
from kgmodels.graph.wording import some

OPENING = re.compile(r'\s*+(\{\s*"|\[\s*[\[{"])')
NODES = ("nodes", "vertices")
EDGES = ("edges", "links", "rels", "relationships", "triples")
SETTINGS = ("directed", "multigraph", "graph", "options")
Record = dict[str, Any]


def json_values(name: str, text: str) -> list[Any]:
    """One value, or one to a line."""
    decoder, filled = json.JSONDecoder(), re.compile(r"\S")
    found, position = [], 0
    try:
        while start := filled.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            found.append(value)
    except json.JSONDecodeError as error:
        raise GraphError(
            f"{name}, line {error.lineno}: this is not valid JSON. {error.msg}."
        ) from None
    except (RecursionError, ValueError):
        raise GraphError(f"{name} is nested too deeply, or has too long a number.") from None
    return found[0] if len(found) == 1 and isinstance(found[0], list) else found


def is_linked_data(values: list[Any]) -> bool:
    keywords = {"@context", "@graph", "@id"}
    return any(isinstance(value, dict) and keywords & value.keys() for value in values[:10])


def json_graph(name: str, values: list[Any], format: str = "JSON") -> PropertyGraph:
    graph = PropertyGraph(name, format)
    nodes, edges, directed = _parts(graph, values)
    nodes, edges = list(map(_flat, nodes)), list(map(_flat, edges))
    ids = _ids(nodes)
    ends = [edge.get(end) for edge in edges for end in ("source", "target")]
    # D3, and NetworkX before 2.0, link nodes by their positions in the list.
    if all(type(end) is int and 0 <= end < len(ids) for end in ends) and not (
        set(map(as_text, ends)) <= set(map(as_text, ids))
    ):
        edges = [e | {end: ids[e[end]] for end in ("source", "target")} for e in edges]
    for id_, node in zip(ids, nodes, strict=True):
        graph.add_node(id_, node)
    for edge in edges:
        one_way = edge.pop("directed", directed) is not False and not edge.pop("undirected", False)
        if "source" in edge and "target" in edge:
            graph.add_edge(
                (_id(edge.pop("source")), _id(edge.pop("target"))), edge, directed=one_way
            )
        else:
            graph.edges.add(edge if one_way else edge | {"direction": "undirected"})
    return graph


def _parts(graph: PropertyGraph, values: list[Any]) -> tuple[list[Record], list[Record], bool]:
    """The nodes, the edges, and whether those are directed."""
    outer = whole = values[0] if len(values) == 1 and isinstance(values[0], dict) else {}
    for wrapper in ("elements", "graph"):
        inner = whole.get(wrapper)
        if isinstance(inner, dict) and inner.keys() & EDGES and not whole.keys() & EDGES:
            whole = inner
    if not any(isinstance(whole.get(key), list | dict) for key in (*NODES, *EDGES)):
        records = list(_records(graph.name, whole.get("elements", values)))
        is_node = [_is_apoc_node(record) or record.get("group") == "nodes" for record in records]
        nodes = [record for record, node in zip(records, is_node, strict=True) if node]
        return nodes, [r for r, node in zip(records, is_node, strict=True) if not node], True
    if unread := [key for key in whole if key not in (*NODES, *EDGES, *SETTINGS)]:
        graph.notes.append(f"{graph.name}: did not use {some(unread)}.")
    nodes, edges = (
        [record for key in keys for record in _records(graph.name, whole.get(key) or [])]
        for keys in (NODES, EDGES)
    )
    options = whole.get("options")
    undirected = isinstance(options, dict) and options.get("type") == "undirected"
    return nodes, edges, (outer | whole).get("directed") is not False and not undirected


def _records(name: str, listed: Any) -> Iterator[Record]:
    """From a list, or from an object that has them by their ids."""
    if not isinstance(listed, list | dict):
        listed = [listed]
    for key, item in listed.items() if isinstance(listed, dict) else enumerate(listed):
        if isinstance(item, dict):
            yield {"id": key} | item if isinstance(listed, dict) else item
        elif isinstance(item, list) and len(item) in (2, 3):
            yield dict(zip(("source", "target", "relation"), item[::2] + item[1:2], strict=False))
        else:
            raise GraphError(
                f"{name} holds JSON that is not a graph. Give an object with `nodes` and `edges`, "
                "or a list of objects with a head, a relation and a tail."
            )


def _is_apoc_node(record: Record) -> bool:
    return record.get("type") == "node" or {"id", "labels", "properties"} <= record.keys()


def _flat(record: Record) -> Record:
    """With its properties beside its own keys. APOC's own are renamed, so that none is lost."""
    if _is_apoc_node(record):
        own = {"~id": record.get("id"), "~labels": record.get("labels")}
    elif isinstance(record.get("start"), dict):
        own = {"source": record["start"], "target": record.get("end")}
        own["~label"] = record.get("label", record.get("type"))
    else:
        own = record
    nested = [key for key in ("properties", "data", "attributes", "metadata") if key in record]
    inner = next((key for key in nested if isinstance(record[key], dict)), None)
    return record[inner] | {k: v for k, v in own.items() if k != inner} if inner else own


def _ids(nodes: list[Record]) -> list[Any]:
    """Taken out of the nodes. Those that have none go by their names, or else their positions."""
    for key in ("~id", "id", "key", "name"):
        ids = [as_text(node.get(key)) for node in nodes]
        if any(ids) and (key != "name" or len(set(ids)) == len(ids)):
            return [node.pop(key, None) for node in nodes]
    return list(range(len(nodes)))


def _id(end: Any) -> Any:
    return end.get("id", end.get("name")) if isinstance(end, dict) else end
