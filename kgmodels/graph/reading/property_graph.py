"""Nodes and edges with properties, as GraphML, GEXF and JSON have them. They are read as tables."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from kgmodels.errors import GraphError
from kgmodels.graph.reading import edge_columns, headers, tabular
from kgmodels.graph.reading.entities import entity_texts
from kgmodels.graph.reading.facts import Facts
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.reading.tables import Table, frame_table
from kgmodels.graph.wording import quote, some

MOST_PROPERTIES = 200
RELATION_KEYS = ["labele", "predicate", "relation", "relationship", "rel", "relationtype"]
RELATION_KEYS += ["relationshiptype", "reltype", "edgetype", "edgelabel", "kind", "label", "type"]
RELATION_KEYS += ["interaction", "key"]


class Records:
    """Rows whose properties differ, kept by column."""

    def __init__(self) -> None:
        self._columns: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def add(self, record: Mapping[str, Any]) -> None:
        for key, value in record.items():
            if text := value if isinstance(value, str) else as_text(value):
                rows, texts = self._columns[key]
                rows.append(self._length)
                texts.append(text)
        self._length += 1

    def frame(self, name: str, notes: list[str]) -> pl.DataFrame:
        by_use = sorted(self._columns, key=lambda key: -len(self._columns[key][0]))
        if rare := by_use[MOST_PROPERTIES:]:
            notes.append(f"{name}: did not use the rarest properties, {some(rare)}.")
        kept, empty = set(by_use[:MOST_PROPERTIES]), pl.repeat("", self._length, eager=True)
        try:
            return pl.DataFrame(
                {
                    key.replace("\0", ""): empty.clone().scatter(rows, pl.Series(texts))
                    for key, (rows, texts) in self._columns.items()
                    if key in kept
                }
            )
        except UnicodeEncodeError as error:
            raise GraphError(f"{name}: {quote(error.object)} holds half a character.") from None


def as_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(map(as_text, value))
    if isinstance(value, dict | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None or value != value else str(value)


@dataclass
class PropertyGraph:
    name: str
    format: str
    nodes: Records = field(default_factory=Records)
    edges: Records = field(default_factory=Records)
    notes: list[str] = field(default_factory=list)

    def add_node(self, id_: Any, properties: Mapping[str, Any]) -> None:
        # Writers give a node its id for a label, which would hide its name.
        own = {key: value for key, value in properties.items() if (key, value) != ("label", id_)}
        self.nodes.add({"~id": id_, **own})

    def add_edge(
        self, ends: tuple[Any, Any], properties: Mapping[str, Any], *, directed: bool
    ) -> None:
        """A property may have the name of one of the edge's own columns, as `source` often does."""
        own = {"source": ends[0], "target": ends[1], "direction": "" if directed else "undirected"}
        self.edges.add(own | {"its " * (key in own) + key: v for key, v in properties.items()})

    def node_table(self) -> Table:
        """A list of bare records has only these, whatever they are."""
        frame = (self.nodes or self.edges).frame(self.name, self.notes)
        if frame.is_empty():
            raise GraphError(f"{self.name} lists no entities.")
        return self._table(frame, "node")

    def facts(self, columns: list[str] | None, options: EdgeOptions) -> Facts:
        edges = self.edges.frame(self.name, self.notes)
        if edges.is_empty():
            raise GraphError(f"{self.name} holds no edges.")
        columns = columns or _usual_columns(edges)
        if columns and len(columns) == 3 and columns[1] in edges.columns:
            edges = edges.with_columns(edges[columns[1]].replace("", tabular.EDGE_RELATION))
        facts = tabular.table_facts(self._table(edges, "edge"), columns, options)
        if self.nodes:
            nodes = self.node_table()
            facts.texts = entity_texts(nodes)
            facts.notes += nodes.notes
        facts.notes += self.notes
        return facts

    def _table(self, frame: pl.DataFrame, unit: str) -> Table:
        table = frame_table(self.name, self.format, frame)
        table.unit = unit
        return table


def _usual_columns(edges: pl.DataFrame) -> list[str] | None:
    """The ends and, where a property with a usual name gives one to most edges, the relation."""
    names = edges.columns
    ends = ["source", "target"] if names[:2] == ["source", "target"] else []
    ends = ends or [names[position] for position in headers.end_positions(names)]
    if len(ends) != 2:
        return None
    likely = [name for key in RELATION_KEYS for name in names if headers.plain(name) == key]
    for name in ["~label"] * ("~label" in names) + likely:
        cells = edges[name]
        # A multigraph's keys only number its parallel edges, unless their owner named them.
        is_count = name == "key" and cells.str.contains(r"^\d*$").all()
        is_common = 2 * (cells != "").sum() >= len(cells)
        if is_common and not is_count and not edge_columns.are_directions(cells):
            return [ends[0], name, ends[1]]
    return ends
