"""What a graph holds beside its triples, in a few figures."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from kgmodels.graph import timeline
from kgmodels.graph.details import Values
from kgmodels.graph.graph import Graph, SplitBy

MOST_TYPES = 50


@dataclass(frozen=True)
class Extras:
    types: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    dates: list[str] = field(default_factory=list)
    undirected: list[str] = field(default_factory=list)
    split_by: SplitBy = "random"

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(
            types=list(graph.entities.type_index.counts)[:MOST_TYPES],
            attributes=list(graph.entities.attributes),
            weights=_range(graph.weights_of(graph.facts)) if graph.weights else [],
            dates=timeline.written(_range(graph.dates_of(graph.facts))) if graph.dates else [],
            undirected=list(graph.undirected),
            split_by=graph.split_by,
        )


def _range(values: Values) -> list[float]:
    given = values[~np.isnan(values)]
    return [float(given.min()), float(given.max())] if len(given) else []
