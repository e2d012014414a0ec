"""What is kept of a model that learns vectors: two tables, and the score that reads them."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph
from kgmodels.models.scorer import Comparison, Scorer
from kgmodels.module import Model, require_some
from kgmodels.queries import Ids, both_directions
from kgmodels.ranker import Ranker

ROUNDS = 3
"""How many steps away from the known entities a new one may be and still get a vector from them."""
_TIMID = 0.3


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
        entities = self.entities if rows is None else self._with_newcomers(graph, rows)
        # Only a scorer's own `against` has work worth keeping, and only for much the same graph.
        kept = len(entities) if rows is None else np.count_nonzero(rows >= 0)
        if self.scorer.defines("against") and 2 * kept > len(self.entities):
            return _Rebound(graph, entities, self._own, rows)
        return TableRanker(graph, self.scorer, entities, self.relations)

    @cached_property
    def _own(self) -> "TableRanker":
        return TableRanker(self.graph, self.scorer, self.entities, self.relations)

    def details(self) -> dict[str, Any]:
        return {"imported_from": self.imported_from} if self.imported_from else {}

    @torch.no_grad()
    def _with_newcomers(self, graph: Graph, rows: Ids) -> Tensor:
        """A mean of real vectors scores as a real one does. What `_reach` gives would come first
        for every question that it suits at all, so it is only for those who have no peers."""
        require_some(rows, graph.entities, "entities")
        is_distance = self.scorer.measure.is_distance
        on_device = partial(torch.as_tensor, device=self.device)
        entities = self.entities.index_select(0, on_device(rows.clip(0)))
        new, peers, weights = map(on_device, self.peers.of_new(graph, rows))
        if is_distance:  # The mean of many lies near the centre, and so near everything.
            peers, weights = peers[:, :2], weights[:, :2]
        entities[new] = functional.embedding_bag(
            peers, self.entities, mode="sum", per_sample_weights=functional.normalize(weights, 1)
        )
        placed = on_device(rows >= 0).index_put_((new,), weights[:, 0] > 0)
        if not placed.all():
            self._reach(entities, placed, graph, _TIMID * self._usual_length)
            entities[~placed] = 2 * is_distance * self._usual_length / entities.shape[1] ** 0.5
        return entities

    @cached_property
    def _usual_length(self) -> Tensor:
        length: Tensor = self.entities.norm(dim=1).median()
        return length

    def directed_rows(self, graph: Graph) -> Tensor:
        """Our row for each directed relation of that graph, or -1."""
        forward = self.graph.relations.positions(graph.relations.ids)
        backward = np.where(forward < 0, -1, forward + len(self.graph.relations))
        return torch.from_numpy(np.concatenate([forward, backward])).to(self.device)

    @torch.no_grad()
    def fill(self, entities: Tensor, graph: Graph) -> None:
        """Write the vector of each entity that we know, or that this graph's facts reach."""
        rows = torch.from_numpy(self.graph.entities.positions(graph.entities.ids)).to(self.device)
        placed = rows >= 0
        entities[placed] = self.entities[rows[placed]]
        self._reach(entities, placed, graph, self._usual_length)

    def _reach(self, entities: Tensor, placed: Tensor, graph: Graph, length: Tensor) -> None:
        is_placed, facts = placed.cpu().numpy(), graph.train
        facts = facts[~(is_placed[facts[:, 0]] & is_placed[facts[:, 2]])]
        directed = np.stack(both_directions(facts, len(graph.relations)))
        anchors, relations, answers = torch.from_numpy(directed).to(self.device)
        relations = self.directed_rows(graph)[relations]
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
        return self._two_way

    @cached_property
    def _two_way(self) -> "TableRanker":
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


class _Rebound(TableRanker):
    """Prepares only new entities for comparison. `own` has prepared the model's, once for all."""

    def __init__(self, graph: Graph, entities: Tensor, own: TableRanker, rows: Ids | None) -> None:
        super().__init__(graph, own.scorer, entities, own.relations)
        self._own, self._rows = own, rows

    @cached_property
    def _compare(self) -> Comparison:
        of_own = self._own._compare
        if self._rows is None:
            return of_own
        rows, new = map(self.on_device, (self._rows.clip(0), np.flatnonzero(self._rows < 0)))
        of_new = self.scorer.against(self.entities[new], self.relations) if len(new) else None

        def compare(queries: Tensor, relations: Tensor) -> Tensor:
            scores = of_own(queries, relations).index_select(1, rows)
            return scores.index_copy_(1, new, of_new(queries, relations)) if of_new else scores

        return compare

    def two_way(self) -> Ranker:
        return _Rebound(self.graph, self.entities, self._own._two_way, self._rows)
