"""What a user may say about how the triples in files are to be read."""

import math
from dataclasses import dataclass, replace

from kgmodels.errors import GraphError
from kgmodels.graph.graph import Graph, SplitBy


@dataclass(frozen=True)
class EdgeOptions:
    weight_column: str | int | None = None
    date_column: str | int | None = None
    """Each a name or a position from 1, where the column is not recognised by itself."""
    min_weight: float | None = None
    undirected: bool = False
    split_by: SplitBy = "random"

    def __post_init__(self) -> None:
        if self.min_weight is not None and not math.isfinite(self.min_weight):
            raise GraphError(f"`min_weight` is {self.min_weight}, but must be a finite number.")

    def continuing(self, graph: Graph) -> "EdgeOptions":
        """For an update, which keeps to what was chosen for the graph."""
        return replace(self, min_weight=graph.min_weight, split_by=graph.split_by)


PLAIN = EdgeOptions()
