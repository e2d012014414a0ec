"""The evidence model's scores: train's facts, then the re-ranked shortlist, then the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor

from kgmodels.checkpoint import nest, unnest
from kgmodels.config import EvidenceConfig, impossible
from kgmodels.evidence.adjacency import Adjacency, ShortIds
from kgmodels.evidence.base_scores import base_scores
from kgmodels.evidence.calibration import confidence
from kgmodels.evidence.explaining import strongest_paths
from kgmodels.evidence.reranker import Reranker
from kgmodels.evidence.rules import Rules
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.graph import GraphStats
from kgmodels.prediction.explanations import FoundPath
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.stored import NamedRanker
from kgmodels.queries import FOLDS, Ids, fold_of

# Every other score is a log-probability, so at most 0.
_KNOWN_BONUS = 100


@dataclass(frozen=True, eq=False)
class Evidence(Ranker):
    named_base: NamedRanker
    train: ShortIds
    stats: GraphStats
    shortlister: Shortlister
    rerankers: Sequence[Reranker]
    """One for each fold, which never saw that fold, then one that saw all. Empty keeps the base."""
    calibration: Tensor | None
    summary: Mapping[str, Any]
    by_fold: bool = False

    @property
    def base(self) -> Ranker:
        return self.shortlister.base

    @property
    def device(self) -> torch.device:
        return self.base.device

    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        if self.rerankers:
            shortlists, base = self.shortlister(anchors, relations)
            chosen = self._rerank(anchors.cpu(), relations.cpu(), *shortlists[1:]).to(self.device)
            ids = shortlists.ids.to(self.device)
            rows, columns = (ids >= 0).nonzero(as_tuple=True)
            lowest = chosen.masked_fill(ids < 0, 0).amin(1, keepdim=True)
            scores = base.log_shares.add_(lowest - 1)
            scores[rows, ids[rows, columns]] = chosen[rows, columns]
        else:
            forward = self.base.scores(anchors, relations)
            base = base_scores(forward, self.shortlister.graph, anchors, relations)
            scores = base.log_shares
        scores[base.known] = (_KNOWN_BONUS + base.of_known).clamp(min=1)
        return scores

    def log_probabilities(self, anchors: Tensor, relations: Tensor) -> Tensor:
        return self.scores(anchors, relations)

    def cross_fitted(self) -> Self:
        return replace(self, shortlister=self.shortlister.cross_fitted(), by_fold=True)

    def confidences(self, anchors: Ids, relations: Ids, scores: Tensor) -> Tensor | None:
        if self.calibration is None:
            return None
        known = self.shortlister.graph.counts(anchors, relations)
        return confidence(self.calibration, scores, torch.from_numpy(known)[:, None])

    def paths(self, anchor: int, relation: int, answers: list[int]) -> list[list[FoundPath]]:
        return strongest_paths(self.shortlister, anchor, relation, answers)

    def relation_scores(self, head: int, tail: int) -> Tensor:
        return self.base.relation_scores(head, tail)

    def entity_vectors(self) -> Tensor:
        return self.base.entity_vectors()

    def two_way(self) -> Ranker:
        raise impossible("base_run", "must not be an evidence run, or an ensemble that holds one")

    def tensors(self) -> dict[str, Tensor]:
        source = self.shortlister
        arrays = {"train": self.train, "keys": source.rules.keys, "counts": source.rules.counts}
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        tensors |= {"sketches": source.sketches} | nest("base", self.base.tensors())
        for index, reranker in enumerate(self.rerankers):
            tensors |= nest(f"reranker.{index}", vars(reranker))
        return tensors | ({} if self.calibration is None else {"calibration": self.calibration})

    @property
    def nbytes(self) -> int:
        indexes = *self.shortlister.graph[:-1], *self.shortlister.rules.index
        return super().nbytes + sum(array.nbytes for array in indexes)

    def details(self) -> dict[str, Any]:
        return {
            "summary": dict(self.summary),
            "base": self.named_base.facts(),
            "stats": asdict(self.stats),
        }

    @classmethod
    def restore(
        cls, config: EvidenceConfig, tensors: Mapping[str, Tensor], details: Mapping[str, Any]
    ) -> Self:
        base = NamedRanker.restore(unnest("base", tensors), details["base"])
        summary = details["summary"]
        own = {key: tensor.cpu() for key, tensor in tensors.items() if not key.startswith("base.")}
        train, stats = own["train"].int().numpy(), GraphStats(**details["stats"])
        graph, keys, counts = Adjacency.of(train, stats), own["keys"].numpy(), own["counts"].numpy()
        rules = Rules(keys, counts, summary["path_length"], graph.relations)
        shortlister = Shortlister(config, base.ranker, graph, rules, own["sketches"])
        count = FOLDS + 1 if summary["reranked"] else 0
        rerankers = [Reranker(**unnest(f"reranker.{index}", own)) for index in range(count)]
        return cls(base, train, stats, shortlister, rerankers, own.get("calibration"), summary)

    def _rerank(self, anchors: Tensor, relations: Tensor, base: Tensor, features: Tensor) -> Tensor:
        if self.by_fold:
            return rerank_by_fold(self.rerankers, anchors, relations, base, features)
        return self.rerankers[FOLDS](relations, base, features)


def rerank_by_fold(
    rerankers: Sequence[Reranker],
    anchors: Tensor,
    relations: Tensor,
    base: Tensor,
    features: Tensor,
) -> Tensor:
    """Each query through the network that was not taught its answers."""
    scores, folds = torch.empty_like(base), fold_of(anchors, relations)
    for fold in range(FOLDS):
        for rows in (folds == fold).nonzero()[:, 0].split(256):
            scores[rows] = rerankers[fold](relations[rows], base[rows], features[rows])
    return scores
