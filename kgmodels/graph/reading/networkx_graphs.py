"""NetworkX graphs, known by their methods, so that NetworkX is no dependency."""

import json
from typing import Any


def is_networkx(data: object) -> bool:
    return hasattr(data, "is_multigraph") and hasattr(data, "edges")


def node_link_json(graph: Any) -> bytes:
    """As a file, so that the library and the service read the graph alike."""

    def named(properties: dict[Any, Any]) -> dict[str, Any]:
        return {str(key): value for key, value in properties.items()}

    if graph.is_multigraph():
        edges = graph.edges(keys=True, data=True)
        listed = [(a, b, {"key": key} | named(data)) for a, b, key, data in edges]
    else:
        listed = [(a, b, named(data)) for a, b, data in graph.edges(data=True)]
    whole = {
        "directed": graph.is_directed(),
        "nodes": [{"~id": str(node), "data": named(data)} for node, data in graph.nodes(data=True)],
        "edges": [{"source": str(a), "target": str(b), "data": data} for a, b, data in listed],
    }
    return json.dumps(whole, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return value.tolist() if hasattr(value, "tolist") else str(value)
