"""One batch's loss and gradients, with all entities as rivals or with sampled ones."""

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
from kgmodels.training.rivals import SharedRivals, corruptions, mask_own_answers
from kgmodels.training.softmax import Softmax


class Objective:
    def __init__(
        self, scorer: Scorer, graph: Graph, scratch: Scratch, device: torch.device
    ) -> None:
        self._scorer, self._config, self._measure = scorer, scorer.config, scorer.measure
        self._shared = None
        if self._config.sampling == "shared":
            self._shared = SharedRivals(graph, self._config, device)
        may_round = self._config.precision == "auto" and self._measure.is_product
        self._rounded = torch.bfloat16 if may_round and has_bfloat16(device) else None
        self._softmax = Softmax(self._measure, scratch, self._rounded)

    def backward(
        self, batch: Batch, entities: EntityReader, relations: Tensor, generator: Generator
    ) -> Tensor:
        """Send the batch's gradient into `entities` and `relations`, and return its loss."""
        regime = self._against_all if self._config.sampling == "all" else self._against_sample
        return regime(batch, entities, relations, generator).detach()

    def _against_all(
        self, batch: Batch, entities: EntityReader, relations: Tensor, generator: Generator
    ) -> Tensor:
        anchors, partners = entities.take(batch.anchors, self._partners(batch, generator))
        queries, extra = self._queries(batch, anchors, partners, relations, generator)
        loss, of_queries, of_entities = self._softmax.over_all(
            batch, queries.detach(), entities.vectors
        )
        entities.add_dense(of_entities)
        _send_back(extra, (queries, of_queries))
        return loss + extra

    def _against_sample(
        self, batch: Batch, entities: EntityReader, relations: Tensor, generator: Generator
    ) -> Tensor:
        config, count = self._config, len(entities.vectors)
        partner_ids = self._partners(batch, generator)
        if self._shared:
            rival_ids = self._shared.sample(generator)
        else:
            rival_ids = corruptions(batch.answers, config.negatives, count, generator)
        anchors, partners, answers, rivals = entities.take(
            batch.anchors, partner_ids, batch.answers, rival_ids.flatten()
        )
        queries, extra = self._queries(batch, anchors, partners, relations, generator)
        true = self._measure.paired(per_answer(queries, batch.rows), answers)
        if self._shared and config.loss == "softmax":
            log_chances = self._shared.log_chances[rival_ids]
            loss, of_queries, of_true, rivals.grad = self._softmax.over_sample(
                batch, queries.detach(), true.detach(), rival_ids, rivals.detach(), log_chances
            )
            _send_back(extra, (queries, of_queries), (true, of_true))
            return loss + extra

        false = self._rival_scores(batch, queries, rival_ids, rivals)
        if config.loss == "softmax":
            # Each rival stands for its share of all entities.
            false = false + math.log(count / config.negatives)
        loss = sampled_loss(self._scorer, true, false, batch.rows) @ batch.answer_weights + extra
        loss.backward()
        return loss

    def _rival_scores(
        self, batch: Batch, queries: Tensor, rival_ids: Tensor, rivals: Tensor
    ) -> Tensor:
        if self._shared:
            return mask_own_answers(self._all_pairs(queries, rivals).clone(), batch, rival_ids)
        return self._measure.paired(queries[:, None], rivals.view(*rival_ids.shape, -1))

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


def _send_back(extra: Tensor, *gradients: tuple[Tensor, Tensor]) -> None:
    """One backward pass for the extra loss terms, and for tensors whose gradients are known."""
    if extra.requires_grad:
        gradients = (*gradients, (extra, torch.ones_like(extra)))
    tensors, upstreams = zip(*gradients, strict=True)
    torch.autograd.backward(tensors, upstreams)


def _cubes(squares: Tensor) -> Tensor:
    """squares^1.5 in value and gradient, several times faster than `pow`."""
    fixed = squares.detach()
    roots = fixed.sqrt()
    return torch.addcmul(-0.5 * fixed * roots, squares, roots, value=1.5)
