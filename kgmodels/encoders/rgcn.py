"""R-GCN: a message's weight is one over a count of its target's neighbours."""

from torch import Generator, Tensor, nn

from kgmodels.config import RGCNConfig
from kgmodels.encoders.edges import MessageGraph
from kgmodels.encoders.message_passing import MessagePassing
from kgmodels.encoders.table import random_vectors
from kgmodels.graph import Graph


class RGCN(MessagePassing):
    def __init__(
        self, config: RGCNConfig, graph: Graph, generator: Generator, cache: object = None
    ) -> None:
        super().__init__(config, graph, generator)
        self._by_degree = config.normalizer == "degree"
        entities = graph.stats.entities
        self.vectors = nn.Parameter(random_vectors(entities, config.dim, config, generator))

    def inputs(self) -> Tensor:
        return self.vectors

    def edge_weights(
        self, depth: int, vectors: Tensor, matrices: Tensor, graph: MessageGraph
    ) -> Tensor:
        counts = graph.neighbours() if self._by_degree else graph.neighbours_in_relation()
        return counts.to(vectors.dtype).reciprocal()
