"""An epoch as batches of queries. Everything stays on the device; a batch is a few slices."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Generator, Tensor

from kgmodels.config import EmbeddingConfig, TrainingConfig
from kgmodels.graph import Graph
from kgmodels.module import Batch
from kgmodels.queries import (
    AnswerIndex,
    answers_per_query,
    as_triples,
    both_directions,
    expand_ranges,
)
from kgmodels.training.weights import relative_weights

# A query with more answers is split, so that no single step is dominated by one hub.
MOST_ANSWERS = 32


class Batches(ABC):
    """`even` spreads the items over the steps: a tiny last batch would upset a batch norm."""

    def __init__(self, items: int, size: int, even: bool) -> None:
        self.steps = -(-items // size)
        starts = np.arange(self.steps) * items // self.steps if even else range(0, items, size)
        self._cuts = [*map(int, starts), items]

    @abstractmethod
    def shuffled(self, generator: Generator) -> Callable[[int], Batch]:
        """One epoch's order, as a function from step to batch."""


def _loss_scale(weights: Tensor, steps: int, config: TrainingConfig) -> float:
    """One factor for the whole run, so that a fact weighs the same in any batch."""
    return steps / float(weights.sum()) if config.reduction == "mean" else 1.0


class QueryBatches(Batches):
    """Each distinct query is scored once, for all its answers: the same loss for far less work."""

    def __init__(
        self, graph: Graph, config: TrainingConfig, device: torch.device, even: bool = False
    ) -> None:
        queries = AnswerIndex(graph.train, graph.stats).queries()
        parts = -(-queries.counts // MOST_ANSWERS)
        whole = np.repeat(np.arange(len(parts)), parts)
        skipped = expand_ranges(np.zeros_like(parts), parts) * MOST_ANSWERS
        columns = (
            queries.anchors[whole],
            queries.relations[whole],
            queries.starts[whole] + skipped,
            np.minimum(queries.counts[whole] - skipped, MOST_ANSWERS),
        )
        self._groups = torch.from_numpy(np.stack(columns)).to(device)
        self._answers = torch.from_numpy(queries.answers).to(device)
        super().__init__(len(whole), config.batch_size, even)
        sizes = np.diff(self._cuts)
        self._rows = torch.from_numpy(expand_ranges(np.zeros_like(sizes), sizes)).to(device)
        each = torch.from_numpy(queries.counts[whole] ** -config.damping).float().to(device)
        self._shares, self._sizes = None, self._groups[3]
        if config.fact_weights:
            anchors, relations = (ids.repeat(columns[3]) for ids in columns[:2])
            facts = as_triples(anchors, relations, queries.answers, len(graph.relations))
            shares = relative_weights(graph, facts)
            self._shares = torch.from_numpy(shares).to(device)
            self._sizes = torch.from_numpy(np.add.reduceat(shares, columns[2])).to(device)
        self._answer_weights = each * _loss_scale(each * self._sizes, self.steps, config)

    def shuffled(self, generator: Generator) -> Callable[[int], Batch]:
        order = torch.randperm(self._groups.shape[1], generator=generator, device=generator.device)
        anchors, relations, starts, counts = self._groups[:, order]
        each, firsts = self._answer_weights[order], counts.cumsum(0) - counts
        group_of = torch.repeat_interleave(counts, output_size=len(self._answers))
        positions = torch.arange(len(group_of), device=order.device) + (starts - firsts)[group_of]
        answers, rows = self._answers[positions], self._rows[group_of]
        weights, answer_weights = each * self._sizes[order], each[group_of]
        if self._shares is not None:
            answer_weights *= self._shares[positions]
        bounds = [*firsts[self._cuts[:-1]].tolist(), len(answers)]

        def batch(step: int) -> Batch:
            asked = slice(*self._cuts[step : step + 2])
            given = slice(bounds[step], bounds[step + 1])
            query_side = anchors[asked], relations[asked], weights[asked]
            return Batch(*query_side, answers[given], answer_weights[given], rows[given])

        return batch


class FactBatches(Batches):
    """Batches of facts: each is asked from one random side with per-fact sampling, else both."""

    def __init__(
        self, graph: Graph, config: EmbeddingConfig, device: torch.device, even: bool = False
    ) -> None:
        super().__init__(graph.stats.train, config.batch_size, even)
        stats = graph.stats
        directed = both_directions(graph.train, stats.relations)
        self._queries = torch.from_numpy(np.stack(directed)).to(device)
        self._facts = stats.train

        weights = torch.ones(2 * stats.train)
        if config.damping:
            counts = AnswerIndex(graph.train, stats).counts(*directed[:2])
            weights = torch.from_numpy(counts**-config.damping).float()
        if config.fact_weights:
            weights *= torch.from_numpy(relative_weights(graph, graph.train)).repeat(2)
        sides_left_out = 2 if config.samples_per_fact else 1
        scale = _loss_scale(weights / sides_left_out, self.steps, config)
        self._weights = (weights * scale).to(device)

        self._head_chance: Tensor | float | None = 0.5 if config.samples_per_fact else None
        if config.sampling == "bernoulli":
            # Wang et al. (2014): replace the side that is less likely to give a true fact.
            tails_per_head, heads_per_tail = answers_per_query(graph.train, stats)
            chances = tails_per_head / np.maximum(tails_per_head + heads_per_tail, 1)
            self._head_chance = torch.from_numpy(chances[graph.train[:, 1]]).float().to(device)

    def shuffled(self, generator: Generator) -> Callable[[int], Batch]:
        facts = torch.randperm(self._facts, generator=generator, device=generator.device)
        if self._head_chance is None:
            order, sides = torch.stack([facts, facts + self._facts], 1).flatten(), 2
        else:
            draws = torch.rand(self._facts, generator=generator, device=generator.device)
            order, sides = facts + self._facts * (draws < self._head_chance)[facts], 1
        (anchors, relations, answers), weights = self._queries[:, order], self._weights[order]

        def batch(step: int) -> Batch:
            first, last = self._cuts[step : step + 2]
            asked, predicted = slice(sides * first, sides * last), facts[first:last]
            query_side = anchors[asked], relations[asked], weights[asked]
            return Batch(*query_side, answers[asked], weights[asked], facts=predicted)

        return batch
