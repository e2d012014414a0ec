"""The softmax loss and its gradients, over all entities or over a sample shared by the batch.

Cross-entropy's gradient is probabilities minus targets, so one matrix holds it all and autograd
is not needed.
"""

import torch
from torch import Tensor

from kgmodels.kernels.measures import Measure
from kgmodels.kernels.rows import Scratch, logsumexp_by_id
from kgmodels.kernels.softmax import MASKED, weighted_softmax
from kgmodels.module import Batch
from kgmodels.training.negatives import mask_own_answers

# Matrix units are fastest on rows that start at round addresses.
_COLUMNS_MULTIPLE = 32


class Softmax:
    def __init__(self, measure: Measure, scratch: Scratch, rounded: torch.dtype | None) -> None:
        self._measure, self._scratch, self._rounded = measure, scratch, rounded

    def over_all(
        self, batch: Batch, queries: Tensor, entities: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, and its gradients for the queries and the entities."""
        asked, candidates, scores, odds = self._score(queries, entities)
        cells = batch.query_rows(), batch.answers
        true = scores[cells].to(queries.dtype)
        totals = weighted_softmax(scores, batch.weights, odds)
        odds.index_put_(cells, -batch.answer_weights.to(odds.dtype), accumulate=True)
        of_queries, of_candidates = self._gradients(asked, candidates, scores, odds)
        loss = totals @ batch.weights - true @ batch.answer_weights
        return loss, of_queries.to(queries.dtype), of_candidates[: len(entities)]

    def over_sample(
        self,
        batch: Batch,
        queries: Tensor,
        true: Tensor,
        negative_ids: Tensor,
        negatives: Tensor,
        log_chances: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The loss, and its gradients for the queries, the true scores and the negatives.

        It estimates the softmax over all entities: a negative stands for 1 / chance others, and the
        query's own answers are counted exactly.
        """
        asked, candidates, scores, odds = self._score(queries, negatives)
        mask_own_answers(scores, batch, negative_ids)
        rows = batch.query_rows()
        of_answers = logsumexp_by_id(rows, true, torch.full_like(batch.weights, MASKED))
        offsets = torch.nn.functional.pad(log_chances, (0, len(candidates) - len(negatives)))
        totals = weighted_softmax(scores, batch.weights, odds, offsets, of_answers)
        of_queries, of_candidates = self._gradients(asked, candidates, scores, odds)
        log_odds = true - totals[rows]
        of_true = batch.weights[rows] * log_odds.exp() - batch.answer_weights
        of_negatives = of_candidates[: len(negatives)].to(queries.dtype)
        return (
            -(log_odds @ batch.answer_weights),
            of_queries.to(queries.dtype),
            of_true,
            of_negatives,
        )

    def _score(self, queries: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The queries and candidates as they are multiplied, their scores, and room for odds."""
        scratch, dtype, candidates = self._scratch, self._rounded or queries.dtype, vectors
        count, dim = vectors.shape
        if self._rounded:
            padded = count + -count % _COLUMNS_MULTIPLE
            candidates = scratch.matrix("candidates", padded, dim, dtype)
            candidates[:count] = vectors
            candidates[count:].zero_()
        asked, shape = queries.to(dtype), (len(queries), len(candidates))
        scores = self._measure.scores(asked, candidates, scratch.matrix("scores", *shape, dtype))
        scores[:, count:].fill_(MASKED)
        # Only a distance needs its scores again for the gradient.
        odds = scratch.matrix("odds", *shape, dtype) if self._measure.is_distance else scores
        return asked, candidates, scores, odds

    def _gradients(
        self, queries: Tensor, candidates: Tensor, scores: Tensor, odds: Tensor
    ) -> tuple[Tensor, Tensor]:
        rows, dim = candidates.shape
        of_candidates = self._scratch.matrix("of candidates", rows, dim, candidates.dtype)
        of_queries = self._measure.gradients(queries, candidates, scores, odds, of_candidates)
        return of_queries, of_candidates
