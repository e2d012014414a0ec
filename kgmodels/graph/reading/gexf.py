"""GEXF 1.1 to 1.3, as in https://gexf.net/schema.html."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from kgmodels.graph.reading.files import SizeLimit
from kgmodels.graph.reading.markup import Document, local, walk
from kgmodels.graph.reading.property_graph import PropertyGraph

OWN = {"node": ("label",), "edge": ("label", "kind", "weight")}
TITLES = {"networkx_key": "key"}


def gexf(name: str, document: Document, size_limit: SizeLimit) -> PropertyGraph:
    graph = PropertyGraph(name, "GEXF")
    titles: dict[str, dict[str, str]] = defaultdict(dict)
    defaults: dict[str, dict[str, str]] = defaultdict(dict)
    direction, kind = "undirected", "node"  # The specification's default.
    for event, tag, element in walk(name, document):
        if event == "start":
            if tag == "graph":
                direction = element.get("defaultedgetype", direction)
            elif tag == "attributes":
                kind = element.get("class", "node")
        elif tag == "attribute":
            title = element.get("title") or element.get("id", "")
            title = titles[kind][element.get("id", "")] = TITLES.get(title, title)
            if default := element.findtext("{*}default"):
                defaults[kind][title] = default
        elif tag in OWN:
            size_limit.spend(sum(map(len, defaults[tag].values())), name)
            own = {key: element.attrib[key] for key in OWN[tag] if key in element.attrib}
            properties = defaults[tag] | own | _values(element, titles[tag])
            if tag == "node":
                graph.add_node(element.get("id"), properties)
            else:
                ends = element.get("source"), element.get("target")
                directed = element.get("type", direction) not in ("undirected", "mutual")
                graph.add_edge(ends, {"date": _start(element)} | properties, directed=directed)
            element.clear()
    return graph


def _values(element: Element, titles: dict[str, str]) -> dict[str, str]:
    """Of a value that changes over time, the last."""
    found = {}
    for values in element:
        for value in values if local(values) == "attvalues" else ():
            key = value.get("for") or value.get("id", "")
            found[titles.get(key, key)] = value.get("value", "")
    return found


def _start(edge: Element) -> str:
    spells = [spell for spells in edge if local(spells) == "spells" for spell in spells]
    starts = (e.get("start") or e.get("timestamp") for e in (edge, *spells))
    return next(filter(None, starts), "")
