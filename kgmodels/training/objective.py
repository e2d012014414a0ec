"""One batch's loss and gradients, with all entities as negatives or with sampled ones."""

import math
from contextlib import nullcontext

import torch
from torch import Generator, Tensor
from torch.nn.functional import cross_entropy

from kgmodels.environment import has_bfloat16, mixed_precision
from kgmodels.graph import Graph
from kgmodels.kernels.rows import Scratch
from kgmodels.models.scorer import Scorer
from kgmodels.module import Batch
from kgmodels.randomness import dropout_mask
from kgmodels.training.gradients import EntityReader
from kgmodels.training.losses import per_answer, sampled_loss, shared_softmax_loss
from kgmodels.training.negatives import SharedNegatives, corruptions, mask_own_answers
from kgmodels.training.softmax import Softmax


class Objective:
    def __init__(
        self, scorer: Scorer, graph: Graph, scratch: Scratch, device: torch.device
    ) -> None:
        self._scorer, self._measure = scorer, scorer.measure
        self._config = config = scorer.config
        self._shared = None
        if config.sampling == "shared":
            self._shared = SharedNegatives(graph, config, device)
        may_round = config.precision == "auto" and self._measure.is_product
        self._rounded = torch.bfloat16 if may_round and has_bfloat16(device) else None
        self._by_measure = not scorer.defines("against")
        self._is_softmax = config.loss == "softmax" and not scorer.defines("loss")
        self._derived = None
        if self._is_softmax and self._by_measure and not config.samples_per_fact:
            self._derived = Softmax(self._measure, scratch, self._rounded)
        is_heavy = scorer.has_layers or not self._by_measure
        self._precision = mixed_precision(config, device) if is_heavy else nullcontext()

    def backward(
        self, batch: Batch, entities: EntityReader, relations: Tensor, generator: Generator
    ) -> Tensor:
        """Send the batch's gradient into `entities` and `relations`, and return its loss."""
        partner_ids = self._partners(batch, generator)
        if self._derived and not self._shared:
            anchors, partners = entities.take(batch.anchors, partner_ids)
            queries, extra = self._queries(batch, anchors, partners, relations, generator)
            loss, of_queries, of_entities = self._derived.over_all(
                batch, queries.detach(), entities.vectors
            )
            entities.add_dense(of_entities)
            _send_back(extra, (queries, of_queries))
            return (loss + extra).detach()

        negative_ids = self._negative_ids(batch, len(entities.vectors), generator)
        anchors, partners, answers, negatives = entities.take(
            batch.anchors, partner_ids, batch.answers, negative_ids.flatten()
        )
        queries, extra = self._queries(batch, anchors, partners, relations, generator)
        asked = batch.relations if batch.rows is None else batch.relations[batch.rows]
        true = self._paired(per_answer(queries, batch.rows), answers, relations, asked).squeeze(1)
        if self._derived and self._shared:
            chances = self._shared.log_chances[negative_ids]
            loss, of_queries, of_true, negatives.grad = self._derived.over_sample(
                batch, queries.detach(), true.detach(), negative_ids, negatives.detach(), chances
            )
            _send_back(extra, (queries, of_queries), (true, of_true))
            return (loss + extra).detach()

        if self._config.samples_per_fact:
            false = self._paired(queries, negatives, relations, batch.relations)
            if self._is_softmax:
                # Each negative stands for its share of all entities.
                false = false + math.log(len(entities.vectors) / self._config.negatives)
            losses = sampled_loss(self._scorer, true, false, batch.rows)
        else:
            false = self._shared_scores(queries, negatives, relations, batch.relations)
            losses = self._shared_loss(batch, true, false, negative_ids)
        loss = losses @ batch.answer_weights + extra
        loss.backward()
        return loss.detach()

    def _negative_ids(self, batch: Batch, entities: int, generator: Generator) -> Tensor:
        if self._config.samples_per_fact:
            return corruptions(batch.answers, self._config.negatives, entities, generator)
        if self._shared:
            return self._shared.sample(generator)
        return torch.arange(entities, device=generator.device)

    def _paired(self, queries: Tensor, vectors: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        with self._precision:
            candidates = vectors.view(len(queries), -1, vectors.shape[1])
            return self._scorer.paired(queries, candidates, table, ids).float()

    def _shared_scores(
        self, queries: Tensor, vectors: Tensor, table: Tensor, ids: Tensor
    ) -> Tensor:
        if self._by_measure:
            return self._all_pairs(queries, vectors)
        with self._precision:
            return self._scorer.against(vectors, table)(queries, ids).float()

    def _shared_loss(self, batch: Batch, true: Tensor, false: Tensor, ids: Tensor) -> Tensor:
        if not self._is_softmax:
            false = mask_own_answers(false.clone(), batch, ids)
            return sampled_loss(self._scorer, true, false, batch.rows)
        false = false - self._shared.log_chances[ids] if self._shared else false.clone()
        return shared_softmax_loss(true, mask_own_answers(false, batch, ids), batch.query_rows())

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
        with self._precision:
            queries = scorer.queries(kept, relations, batch.relations).float()
        extra = torch.zeros_like(batch.weights)
        if config.regularization:
            sizes = scorer.penalty(anchors, queries, relations, batch.relations)
            extra = extra + config.regularization * sizes
        if config.relation_prediction:
            scores = self._all_pairs(scorer.relation_query(anchors, partners), relations)
            losses = cross_entropy(scores, batch.relations, reduction="none")
            extra = extra + config.relation_prediction * losses
        return queries, extra @ batch.weights

    def _all_pairs(self, queries: Tensor, candidates: Tensor) -> Tensor:
        dtype = self._rounded or queries.dtype
        return self._measure.all_pairs(queries.to(dtype), candidates.to(dtype)).to(queries.dtype)


def _send_back(extra: Tensor, *gradients: tuple[Tensor, Tensor]) -> None:
    """One backward pass for the extra loss terms, and for tensors whose gradients are known."""
    if extra.requires_grad:
        gradients = (*gradients, (extra, torch.ones_like(extra)))
    tensors, upstreams = zip(*gradients, strict=True)
    torch.autograd.backward(tensors, upstreams)
