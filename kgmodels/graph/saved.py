"""A graph in a folder, with all that is shown of it, so that storing it needs no pass over it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kgmodels.graph.audit import Audit, audit
from kgmodels.graph.extras import Extras
from kgmodels.graph.graph import HELD_OUT, Graph, GraphStats, Split


@dataclass(frozen=True)
class SavedGraph:
    folder: Path
    fingerprint: str
    stats: GraphStats
    notes: tuple[str, ...]
    held_out: tuple[str, ...]
    audit: Audit
    sizes: dict[Split, float]
    negatives: dict[Split, int]
    extras: Extras

    @classmethod
    def of(cls, graph: Graph, folder: Path) -> Self:
        graph.save(folder)
        return cls(
            folder,
            graph.fingerprint,
            graph.stats,
            graph.notes,
            graph.held_out,
            audit(graph),
            sizes=dict(graph.sizes),
            negatives={split: len(graph.negatives(split)) for split in HELD_OUT},
            extras=Extras.of(graph),
        )

    def load(self) -> Graph:
        return Graph.load(self.folder)
