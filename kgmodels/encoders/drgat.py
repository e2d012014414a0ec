"""DR-GAT: inputs come from descriptions, and neighbours compete for attention per relation."""

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from kgmodels.config import DRGATConfig
from kgmodels.encoders.edges import MessageGraph
from kgmodels.encoders.message_passing import MessagePassing
from kgmodels.encoders.table import random_parameter, random_vectors
from kgmodels.encoders.text import Cache, text_vectors
from kgmodels.graph import Graph
from kgmodels.kernels.rows import logsumexp_by_id, take_rows

_LEAK = 0.2


class DRGAT(MessagePassing):
    def __init__(
        self, config: DRGATConfig, graph: Graph, generator: Generator, cache: Cache | None = None
    ) -> None:
        super().__init__(config, graph, generator)
        dim, device = config.dim, generator.device
        self._text = torch.from_numpy(text_vectors(graph, config, cache)).to(device)
        width = self._text.shape[1]
        self.projection = random_parameter(width, dim, scale=config.init_scale, generator=generator)
        self.vectors = nn.Parameter(random_vectors(len(self._text), dim, config, generator))
        # An entity with no description has nothing but its learned vector.
        self._is_learned = (~self._text.any(1, keepdim=True) | config.learned_inputs).float()
        self.probes = None
        if config.attention:
            # Per layer and relation, q and k side by side. At zero, attention starts out even.
            shape = config.layers, 2 * graph.stats.relations, dim, 2
            self.probes = nn.Parameter(torch.zeros(shape, device=device))

    def inputs(self) -> Tensor:
        return torch.addmm(self.vectors * self._is_learned, self._text, self.projection)

    def edge_weights(
        self, depth: int, vectors: Tensor, matrices: Tensor, graph: MessageGraph
    ) -> Tensor:
        """softmax over j within (i, r) of LeakyReLU(q_r · hᵢWᵣ + k_r · hⱼWᵣ)"""
        if self.probes is None:
            return graph.neighbours_in_relation().to(vectors.dtype).reciprocal()
        # q · hW = h · Wq, so no transformed vector is needed for a logit.
        probes = self.probes[depth].unflatten(1, (matrices.shape[1], -1))
        of_target, of_source = (matrices @ probes).flatten(1, 2).unbind(2)
        # An edge's source is the target of its mirror, which has the inverse relation.
        directions = torch.stack([of_target, of_source.roll(len(matrices) // 2, 0)], 2)
        as_target, as_source = graph.project_targets(vectors, directions).unbind(1)
        logits = take_rows(as_target, graph.slot_of_edge)
        logits = logits + take_rows(as_source, graph.mirror_slots())
        logits = functional.leaky_relu(logits, _LEAK)
        nothing = logits.new_full((graph.slot_count,), torch.finfo(logits.dtype).min)
        totals = logsumexp_by_id(graph.slot_of_edge, logits, nothing)
        return (logits - take_rows(totals, graph.slot_of_edge)).exp()
