"""A graph in a folder, with all that is shown of it, so that storing it needs no pass over it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kgmodels.graph.audit import Audit, audit
from kgmodels.graph.graph import Graph, GraphStats


@dataclass(frozen=True)
class SavedGraph:
    folder: Path
    fingerprint: str
    stats: GraphStats
    notes: tuple[str, ...]
    held_out: tuple[str, ...]
    audit: Audit

    @classmethod
    def of(cls, graph: Graph, folder: Path) -> Self:
        graph.save(folder)
        return cls(
            folder, graph.fingerprint, graph.stats, graph.notes, graph.held_out, audit(graph)
        )

    def load(self) -> Graph:
        return Graph.load(self.folder)
