"""The evidence model's scores: train's facts, then the re-ranked shortlist, then the rest."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.errors import QueryError
from kgmodels.evidence.calibration import confidence
from kgmodels.evidence.explaining import matching_rules, strongest_paths
from kgmodels.evidence.reranker import Reranker, rerank_by_fold
from kgmodels.evidence.roles import RoleRanker
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.explanations import FoundPath, FoundRule
from kgmodels.queries import Ids
from kgmodels.ranker import NEEDS_TEXT, HasEntityVectors, HasRelationVectors, Ranker, require

# Every other score is a log-probability, so at most 0.
_KNOWN_BONUS = 100


class EvidenceRanker(Ranker):
    def __init__(
        self,
        shortlister: Shortlister,
        rerankers: Sequence[Reranker],
        calibration: Tensor | None,
        by_fold: bool = False,
    ) -> None:
        super().__init__(shortlister.base.graph, shortlister.base.device)
        self.base, self.shortlister, self.rerankers = shortlister.base, shortlister, rerankers
        self.calibration, self.by_fold = calibration, by_fold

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
            base = self.shortlister.mixed(forward, anchors, relations)[0]
            scores = base.log_shares
        scores[base.known] = 0
        scores = self._right_types_first(scores, relations)
        scores[base.known] = (_KNOWN_BONUS + base.of_known).clamp(min=1)
        return scores

    def scores_of_new(self, label: str, description: str, relation: int) -> Tensor:
        if not self.shortlister.text:
            raise QueryError(NEEDS_TEXT)
        scores, graph = (
            self.shortlister.text.scores_of_new(label, description, relation),
            self.shortlister.graph,
        )
        # Text cannot tell which entities are the usual answers, and the re-ranker needs facts.
        inverse = np.full(len(scores), (relation + graph.relations // 2) % graph.relations)
        scores += torch.from_numpy(graph.counts(np.arange(len(scores)), inverse)).log1p() / 2
        scores = scores.log_softmax(0)
        return self._right_types_first(scores[None].to(self.device), torch.tensor([relation]))[0]

    def _right_types_first(self, log_shares: Tensor, relations: Tensor) -> Tensor:
        """Each degree of mismatch sinks an entity below all those with a lesser one."""
        wrong = self.shortlister.mismatches(relations)
        if wrong is None:
            return log_shares
        return log_shares.addcmul_(wrong, log_shares.amin(1, keepdim=True) - 1)

    def log_probabilities(self, anchors: Tensor, relations: Tensor) -> Tensor:
        return self.scores(anchors, relations)

    def cross_fitted(self) -> Ranker:
        shortlister = self.shortlister.cross_fitted()
        return EvidenceRanker(shortlister, self.rerankers, self.calibration, by_fold=True)

    def confidences(self, anchors: Ids, relations: Ids, scores: Tensor) -> Tensor | None:
        if self.calibration is None:
            return None
        known = self.shortlister.graph.counts(anchors, relations)
        return confidence(self.calibration, scores, torch.from_numpy(known)[:, None])

    def paths(self, anchor: int, relation: int, answers: list[int]) -> list[list[FoundPath]]:
        return strongest_paths(self.shortlister, anchor, relation, answers)

    def rules(
        self, relation: int | None, mentions: list[NDArray[np.bool_]], page: slice
    ) -> tuple[list[FoundRule], int]:
        return matching_rules(self.shortlister.rules, relation, mentions, page)

    def relation_scores(self, head: int, tail: int) -> Tensor:
        scores = self.base.relation_scores(head, tail)
        if isinstance(self.base, RoleRanker):  # Roles know each end, but not what joins the two.
            scores += super().relation_scores(head, tail)
        return scores

    def entity_vectors(self) -> Tensor:
        return require(self.base, HasEntityVectors).entity_vectors()

    def relation_vectors(self) -> Tensor:
        return require(self.base, HasRelationVectors).relation_vectors()

    @property
    def nbytes(self) -> int:
        indexes = *self.shortlister.graph[:-1], *self.shortlister.rules.index
        of_text = self.shortlister.text.nbytes if self.shortlister.text else 0
        return self.base.nbytes + of_text + sum(array.nbytes for array in indexes)

    def _rerank(self, anchors: Tensor, relations: Tensor, base: Tensor, features: Tensor) -> Tensor:
        if self.by_fold and len(self.rerankers) > 1:
            return rerank_by_fold(self.rerankers, anchors, relations, base, features)
        return self.rerankers[-1].rerank(relations, base, features)
