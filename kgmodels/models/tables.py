"""What is kept of a model that learns vectors: two tables, and the score that reads them."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph
from kgmodels.models.scorer import Comparison, Scorer
from kgmodels.module import Model, require_known
from kgmodels.queries import Ids, both_directions
from kgmodels.ranker import Ranker

ROUNDS = 3
"""How many steps away from the known entities a new one may be and still get a vector from them."""


class Tables(Model):
    entities: Tensor  # [entities, dim], already encoded
    relations: Tensor  # [2 * relations, size], by directed id
    imported_from: str | None = None
    """The toolkit that trained these vectors, if it was not this one."""

    def __init__(
        self,
        config: EmbeddingConfig,
        graph: Graph,
        scorer: Scorer,
        entities: Tensor,
        relations: Tensor,
    ) -> None:
        super().__init__(config, graph)
        self.register_buffer("entities", entities)
        self.register_buffer("relations", relations)
        self.scorer = scorer

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        entities = self.entities
        if rows is not None:
            if rows.max() < 0:
                require_known(rows, graph.entities, "entities")
            entities = entities.new_zeros(len(rows), entities.shape[1])
            self.fill(entities, graph)
        return TableRanker(graph, self.scorer, entities, self.relations)

    def details(self) -> dict[str, Any]:
        return {"imported_from": self.imported_from} if self.imported_from else {}

    def directed_rows(self, graph: Graph) -> Tensor:
        """Our row for each directed relation of that graph, or -1."""
        forward = self.graph.relations.positions(graph.relations.ids)
        backward = np.where(forward < 0, -1, forward + len(self.graph.relations))
        return torch.from_numpy(np.concatenate([forward, backward])).to(self.device)

    @torch.no_grad()
    def fill(self, entities: Tensor, graph: Graph) -> None:
        """Write the vector of each entity that we know, or that this graph's facts reach."""
        rows = torch.from_numpy(self.graph.entities.positions(graph.entities.ids)).to(self.device)
        placed, relation_rows = rows >= 0, self.directed_rows(graph)
        entities[placed] = self.entities[rows[placed]]
        length = entities[placed].norm(dim=1).median()
        facts = np.stack(both_directions(graph.train, len(graph.relations)))
        anchors, relations, answers = torch.from_numpy(facts).to(self.device)
        relations = relation_rows[relations]
        for _ in range(ROUNDS):
            usable = placed[anchors] & (relations >= 0) & ~placed[answers]
            if not usable.any():
                break
            # A new entity starts as the answer that its known neighbours would have predicted.
            found = self.scorer.queries(
                entities[anchors[usable]], self.relations, relations[usable]
            )
            new, places, counts = answers[usable].unique(return_inverse=True, return_counts=True)
            means = found.new_zeros(len(new), found.shape[1]).index_add_(0, places, found)
            means /= counts[:, None]
            if not self.scorer.measure.is_distance:
                means = functional.normalize(means) * length
            entities[new], placed[new] = means, True


class TableRanker(Ranker):
    def __init__(self, graph: Graph, scorer: Scorer, entities: Tensor, relations: Tensor) -> None:
        super().__init__(graph, entities.device)
        self.scorer, self.entities, self.relations = scorer, entities, relations

    @cached_property
    def _compare(self) -> Comparison:
        return self.scorer.against(self.entities, self.relations)

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        queries = self.scorer.queries(self.entities[anchors], self.relations, relations)
        return self._compare(queries, relations)

    def scores_of(self, anchors: Tensor, relations: Tensor, candidates: Tensor) -> Tensor:
        queries = self.scorer.queries(self.entities[anchors], self.relations, relations)
        return self.scorer.paired(queries, self.entities[candidates], self.relations, relations)

    def two_way(self) -> Ranker:
        """Without an `inverse`, the other end is too dear to ask, and repeats this one."""
        turned = self.relations
        if self.scorer.defines("inverse"):
            turned = self.scorer.inverse(turned).roll(len(turned) // 2, 0)
        both = torch.cat([self.relations, turned])
        return TableRanker(self.graph, self.scorer, self.entities, both)

    def entity_vectors(self) -> Tensor:
        return self.entities

    def relation_vectors(self) -> Tensor:
        return self.relations
