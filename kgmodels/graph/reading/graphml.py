"""GraphML, as in http://graphml.graphdrawing.org/specification.html."""

from xml.etree.ElementTree import Element

from kgmodels.graph.reading.files import SizeLimit
from kgmodels.graph.reading.markup import Document, local, walk
from kgmodels.graph.reading.property_graph import PropertyGraph
from kgmodels.graph.wording import count


def graphml(name: str, document: Document, size_limit: SizeLimit) -> PropertyGraph:
    graph = PropertyGraph(name, "GraphML")
    keys: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    directions, hyperedges = ["directed"], 0  # Graphs nest, each with its own default.
    for event, tag, element in walk(name, document):
        if event == "start":
            if tag == "graph":
                directions.append(element.get("edgedefault", directions[-1]))
        elif tag == "graph":
            directions.pop()
        elif tag == "hyperedge":
            hyperedges += 1
        elif tag == "key":
            key = keys[element.get("id", "")] = element.get("attr.name") or element.get("id", "")
            for kind, values in defaults.items():
                if element.get("for", "all") in (kind, "all") and element.findtext("{*}default"):
                    values[key] = element.findtext("{*}default", "")
        elif tag in defaults:
            size_limit.spend(sum(map(len, defaults[tag].values())), name)
            properties = defaults[tag] | _properties(element, keys)
            if tag == "node":
                graph.add_node(element.get("id"), properties)
            else:
                usual = "false" if directions[-1] == "undirected" else "true"
                directed = element.get("directed", usual) in ("true", "1")
                ends = element.get("source"), element.get("target")
                graph.add_edge(ends, properties, directed=directed)
            element.clear()
    if hyperedges:
        graph.notes.append(f"{name}: did not read {count(hyperedges, 'hyperedge')}.")
    return graph


def _properties(element: Element, keys: dict[str, str]) -> dict[str, str]:
    # Neo4j writes labels on the element itself.
    found = {name: value for name, value in element.items() if name in ("label", "labels")}
    for data in element:
        if local(data) != "data":
            continue
        if not len(data):
            key = data.get("key", "")
            found[keys.get(key, key)] = data.text or ""
        # yEd has the label among the drawing's details.
        elif drawn := [e.text for e in data.iter() if local(e).endswith("Label") and e.text]:
            found.setdefault("label", drawn[0])
    return found
