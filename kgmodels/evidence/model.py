"""What `evidence` and `rules` learn: a base model, rules and re-rankers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import torch
from torch import Tensor, nn

from kgmodels.checkpoint import load_weights, unnest
from kgmodels.config import PathConfig
from kgmodels.evidence.network import from_format_1
from kgmodels.evidence.projection import Projection
from kgmodels.evidence.ranker import EvidenceRanker
from kgmodels.evidence.reranker import Reranker
from kgmodels.evidence.roles import Roles
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.evidence.text_model import TextModel
from kgmodels.graph import Graph
from kgmodels.module import Model
from kgmodels.queries import Ids
from kgmodels.ranker import HasEntityVectors, Ranker, require


class Evidence(Model):
    """All but the base stays on the CPU.

    On an embedding base there is a re-ranker for each fold, which never saw that fold, and then one
    that saw all. Other models have only the last. With none, answers keep the base's order.
    """

    config: PathConfig
    calibration: Tensor | None

    def __init__(
        self,
        config: PathConfig,
        base: Model,
        rules: Rules,
        projection: Projection,
        rerankers: Sequence[Reranker],
        calibration: Tensor | None,
        summary: Mapping[str, Any],
        features: Sequence[str] = (),
        text: TextModel | None = None,
    ) -> None:
        """`features` names what the re-rankers read of the entities, beside paths and any text."""
        super().__init__(config, base.graph)
        self.features, self.text = features, text
        self.base, self.projection, self.reranker = base, projection, nn.ModuleList(rerankers)
        self.rules, self.summary, self.rerankers = rules, summary, rerankers
        self.register_buffer("keys", torch.from_numpy(rules.keys))
        self.register_buffer("counts", torch.from_numpy(rules.counts))
        self.register_buffer("calibration", calibration)

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        """The rules stay as they were mined. Paths and counts come from the graph given."""
        base = self.base.ranker(graph, rows)
        components = self._components(base, rows)
        text = self.text.bind(graph.entities) if self.text else None
        shortlister = Shortlister(self.config, base, self.rules, components, self.features, text)
        return EvidenceRanker(shortlister, self.rerankers, self.calibration)

    def _components(self, base: Ranker, rows: Ids | None) -> Tensor:
        vectors = require(base, HasEntityVectors).entity_vectors()
        if isinstance(self.base, Roles):  # Its vectors follow the facts.
            return self.projection.forward(vectors)
        if rows is None:
            return self._own_components
        components, is_new = self._own_components[rows], torch.from_numpy(rows < 0)
        components[is_new] = self.projection.forward(vectors[is_new])
        return components

    @cached_property
    def _own_components(self) -> Tensor:
        return self.projection.forward(vectors_of(self.base))

    def details(self) -> dict[str, Any]:
        return {
            "summary": dict(self.summary),
            "base": self.base.metadata(),
            "features": [*self.features],
        }

    @classmethod
    def restore(
        cls,
        config: PathConfig,
        base: Model,
        tensors: Mapping[str, Tensor],
        details: Mapping[str, Any],
    ) -> Self:
        summary, directed = details["summary"], 2 * len(base.graph.relations)
        own = {key: tensor.cpu() for key, tensor in tensors.items() if not key.startswith("base.")}
        rules = Rules(own["keys"].numpy(), own["counts"].numpy(), summary["path_length"], directed)
        rerankers: list[Reranker] = []
        while weights := unnest(f"reranker.{len(rerankers)}", own):
            rerankers.append(Reranker(len(weights["centre"]), directed))
            load_weights(rerankers[-1], from_format_1(weights) if "last" in weights else weights)
        stored = unnest("projection", own)  # Format 1 has only its result.
        projection = Projection(**stored) if stored else Projection.fit(vectors_of(base))
        calibration, features, text = own.get("calibration"), details.get("features", ()), None
        if of_text := unnest("text", own):
            text = TextModel.restore(config.text_model, base.graph.entities, of_text)
        return cls(config, base, rules, projection, rerankers, calibration, summary, features, text)


def vectors_of(base: Model) -> Tensor:
    return require(base.bind(base.graph), HasEntityVectors).entity_vectors()
