"""One batch's loss and gradients, in both regimes: all entities as rivals, or sampled ones."""

import math

import torch
from torch import Generator, Tensor
from torch.nn.functional import cross_entropy

from kgmodels.environment import has_bfloat16
from kgmodels.graph import Graph
from kgmodels.kernels.rows import Scratch, take_rows
from kgmodels.models.scorer import Scorer
from kgmodels.training.batches import Batch
from kgmodels.training.gradients import EntityReader
from kgmodels.training.losses import per_answer, sampled_loss
from kgmodels.training.randomness import dropout_mask
from kgmodels.training.rivals import SharedRivals, corruptions

# Finite, unlike -inf, so that a query whose every rival is masked still has a gradient.
_MASKED = -1e9
# Matrix units are fastest on rows that start at round addresses.
_COLUMNS_MULTIPLE = 32


class Objective:
    def __init__(
        self, scorer: Scorer, graph: Graph, scratch: Scratch, device: torch.device
    ) -> None:
        self._scorer, self._config, self._measure = scorer, scorer.config, scorer.measure
        self._scratch, self._shared = scratch, None
        if self._config.sampling == "shared":
            self._shared = SharedRivals(graph, self._config, device)
        may_round = self._config.precision == "auto" and self._measure.is_product
        self._rounded = torch.bfloat16 if may_round and has_bfloat16(device) else None

    def backward(
        self, batch: Batch, entities: EntityReader, relations: Tensor, generator: Generator
    ) -> Tensor:
        """Send the batch's gradient into `entities` and `relations`, and return its loss."""
        partner_ids = self._partners(batch, generator)
        if self._config.sampling == "all":
            anchors, partners = entities.take(batch.anchors, partner_ids)
            queries, extra = self._queries(batch, anchors, partners, relations, generator)
            loss, of_queries = self._softmax_over_all(batch, queries.detach(), entities)
            ((queries * of_queries).sum() + extra).backward()
            return loss + extra.detach()

        if self._shared:
            rival_ids = self._shared.sample(generator)
            log_chances: Tensor | float = self._shared.log_chances[rival_ids]
        else:
            count, wanted = len(entities.vectors), self._config.negatives
            rival_ids = corruptions(batch.answers, wanted, count, generator)
            log_chances = math.log(wanted / count)
        anchors, partners, answers, rivals = entities.take(
            batch.anchors, partner_ids, batch.answers, rival_ids.flatten()
        )
        queries, extra = self._queries(batch, anchors, partners, relations, generator)
        true = self._measure.paired(per_answer(queries, batch.rows), answers)
        if self._config.samples_per_fact:
            false = self._measure.paired(queries[:, None], rivals.view(*rival_ids.shape, -1))
        else:
            false = self._shared_scores(batch, queries, rival_ids, rivals)
        losses = sampled_loss(self._scorer, true, false, log_chances, batch.rows)
        loss = losses @ batch.answer_weights + extra
        loss.backward()
        return loss.detach()

    def _partners(self, batch: Batch, generator: Generator) -> Tensor:
        """One answer of each query, at random, to stand for all of them in relation prediction."""
        if not self._config.relation_prediction:
            return batch.answers[:0]
        if batch.rows is None:
            return batch.answers
        count, device = len(batch.anchors), generator.device
        bounds = torch.searchsorted(batch.rows, torch.arange(count + 1, device=device))
        jumps = torch.rand(count, generator=generator, device=device) * bounds.diff()
        return batch.answers[(bounds[:-1] + jumps.long()).clamp_(max=len(batch.answers) - 1)]

    def _queries(
        self,
        batch: Batch,
        anchors: Tensor,
        partners: Tensor,
        relations: Tensor,
        generator: Generator,
    ) -> tuple[Tensor, Tensor]:
        """The query vectors, and the terms that are added to the ranking loss."""
        config, scorer, kept = self._config, self._scorer, anchors
        if config.dropout:
            kept = anchors * dropout_mask(anchors.shape, config.dropout, generator)
        queries = scorer.queries(kept, relations, batch.relations)
        extra = torch.zeros_like(batch.weights)
        if config.regularization:
            extra = extra + config.regularization * self._sizes(batch, anchors, queries, relations)
        if config.relation_prediction:
            scores = self._all_pairs(scorer.relation_query(anchors, partners), relations)
            losses = cross_entropy(scores, batch.relations, reduction="none")
            extra = extra + config.relation_prediction * losses
        return queries, extra @ batch.weights

    def _sizes(self, batch: Batch, anchors: Tensor, queries: Tensor, relations: Tensor) -> Tensor:
        config, scorer = self._config, self._scorer

        def size(squares: Tensor) -> Tensor:
            return (_cubes(squares) if config.regularizer == "n3" else squares).sum(1)

        if config.regularizer == "dura":
            rest = size(scorer.squares(queries))
        else:
            rest = take_rows(size(scorer.relation_squares(relations)), batch.relations)
        # Facts are asked from both sides, so over an epoch an entity is an answer as often as an
        # anchor. Counting anchors twice spares reading every answer's vector.
        return 2 * size(scorer.squares(anchors)) + rest

    def _all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        dtype = self._rounded or queries.dtype
        return self._measure.all_pairs(queries.to(dtype), candidates.to(dtype)).to(queries.dtype)

    @torch.no_grad()
    def _softmax_over_all(
        self, batch: Batch, queries: Tensor, entities: EntityReader
    ) -> tuple[Tensor, Tensor]:
        """Cross-entropy's gradient is probabilities minus targets, so one matrix holds it all."""
        scratch, dtype = self._scratch, self._rounded or queries.dtype
        candidates = entities.vectors
        count, dim = candidates.shape
        if self._rounded:
            candidates = scratch.matrix(
                "candidates", count + -count % _COLUMNS_MULTIPLE, dim, dtype
            )
            candidates[:count] = entities.vectors
            candidates[count:].zero_()
        asked, shape = queries.to(dtype), (len(queries), len(candidates))
        scores = self._measure.scores(asked, candidates, scratch.matrix("scores", *shape, dtype))
        scores[:, count:].fill_(_MASKED)
        # Only a distance needs its scores again for the gradient.
        odds = scratch.matrix("odds", *shape, dtype) if self._measure.is_distance else scores
        torch.softmax(scores, 1, out=odds)

        cells = _rows_of(batch), batch.answers
        of_truth = odds[cells].to(queries.dtype)
        loss = -(of_truth.clamp(min=1e-37).log() @ batch.answer_weights)
        odds.mul_(batch.weights.to(dtype)[:, None])
        odds.index_put_(cells, -batch.answer_weights.to(dtype), accumulate=True)

        of_candidates = scratch.matrix("of candidates", len(candidates), dim, dtype)
        of_queries = self._measure.gradients(asked, candidates, scores, odds, of_candidates)
        entities.add_dense(of_candidates[:count])
        return loss, of_queries.to(queries.dtype)

    def _shared_scores(
        self, batch: Batch, queries: Tensor, rival_ids: Tensor, rivals: Tensor
    ) -> Tensor:
        """[queries, K] scores, with a query's own answers masked where the sample holds them."""
        scores = self._all_pairs(queries, rivals)
        columns = torch.searchsorted(rival_ids, batch.answers).clamp_(max=len(rival_ids) - 1)
        masks = (rival_ids[columns] == batch.answers).to(scores.dtype) * _MASKED
        return scores.index_put((_rows_of(batch), columns), masks, accumulate=True)


def _rows_of(batch: Batch) -> Tensor:
    if batch.rows is None:
        return torch.arange(len(batch.answers), device=batch.answers.device)
    return batch.rows


def _cubes(squares: Tensor) -> Tensor:
    """squares^1.5 in value and gradient, several times faster than `pow`."""
    fixed = squares.detach()
    roots = fixed.sqrt()
    return torch.addcmul(-0.5 * fixed * roots, squares, roots, value=1.5)
