"""What an evidence run learns: a base model, rules, re-rankers and a calibration."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn

from kgmodels.catalogue import restore_model
from kgmodels.checkpoint import load_weights, unnest
from kgmodels.config import EvidenceConfig
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.network import from_format_1
from kgmodels.evidence.ranker import EvidenceRanker
from kgmodels.evidence.reranker import Reranker
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.shortlist import Shortlister, principal_components
from kgmodels.graph import Graph
from kgmodels.module import Model
from kgmodels.queries import Ids
from kgmodels.ranker import HasEntityVectors, Ranker, require


class Evidence(Model):
    """All but the base stays on the CPU.

    There is a re-ranker for each fold, which never saw that fold, and then one that saw all. A
    refitted model has only the last. With none, answers keep the base's order.
    """

    config: EvidenceConfig
    components: Tensor
    calibration: Tensor | None

    def __init__(
        self,
        config: EvidenceConfig,
        base: Model,
        rules: Rules,
        components: Tensor,
        rerankers: Sequence[Reranker],
        calibration: Tensor | None,
        summary: Mapping[str, Any],
    ) -> None:
        super().__init__(config, base.graph)
        self.base, self.reranker = base, nn.ModuleList(rerankers)
        self.rules, self.summary, self._rerankers = rules, summary, rerankers
        self.register_buffer("keys", torch.from_numpy(rules.keys))
        self.register_buffer("counts", torch.from_numpy(rules.counts))
        self.register_buffer("components", components)
        self.register_buffer("calibration", calibration)

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        """The rules stay as they were mined. Paths and counts come from the graph given."""
        base, components = self.base.ranker(graph, rows), self.components
        if rows is not None:
            components = principal_components(require(base, HasEntityVectors).entity_vectors())
        adjacency = Adjacency.of(graph.train, graph.stats)
        shortlister = Shortlister(self.config, base, adjacency, self.rules, components)
        return EvidenceRanker(shortlister, self._rerankers, self.calibration)

    def details(self) -> dict[str, Any]:
        return {"summary": dict(self.summary), "base": self.base.metadata()}

    @classmethod
    def restore(
        cls,
        config: EvidenceConfig,
        graph: Graph,
        tensors: Mapping[str, Tensor],
        details: Mapping[str, Any],
    ) -> Self:
        base = restore_model(graph, unnest("base", tensors), details["base"])
        summary, directed = details["summary"], 2 * len(graph.relations)
        own = {key: tensor.cpu() for key, tensor in tensors.items() if not key.startswith("base.")}
        rules = Rules(own["keys"].numpy(), own["counts"].numpy(), summary["path_length"], directed)
        rerankers: list[Reranker] = []
        while weights := unnest(f"reranker.{len(rerankers)}", own):
            rerankers.append(Reranker(len(weights["centre"]), directed))
            load_weights(rerankers[-1], from_format_1(weights) if "last" in weights else weights)
        components = own["sketches" if "sketches" in own else "components"]  # Format 1's name.
        return cls(config, base, rules, components, rerankers, own.get("calibration"), summary)
