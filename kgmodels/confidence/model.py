"""Two small networks: one reads the graph, and the other corrects it by a model's scores."""

import math
from collections.abc import Mapping
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from kgmodels.checkpoint import load_weights
from kgmodels.confidence.features import (
    ANSWERS,
    BEST_STEP,
    INPUTS,
    MOST_AFFINITY,
    PER_END,
    as_inputs,
    measure,
)
from kgmodels.confidence.nominees import nominate
from kgmodels.confidence.statistics import Statistics, Tables
from kgmodels.evidence.adjacency import Floats
from kgmodels.evidence.network import Network
from kgmodels.evidence.ranker import EvidenceRanker
from kgmodels.graph import Graph
from kgmodels.queries import Ids, both_directions
from kgmodels.ranker import Ranker

HIDDEN = 0.1
"""The share of facts that fitting hides, and that the graph is taken to lack."""
SCORE_INPUTS = 7
_REFERENCES = 6
_TRIPLES_AT_ONCE = 4096


class Confidence(nn.Module):
    """What it counts in the `facts` that it was fitted on goes with it to any other graph."""

    def __init__(
        self, facts: Graph, of_graph: Network, of_scores: Network | None, summary: dict[str, Any]
    ) -> None:
        super().__init__()
        self.facts, self.summary = facts, summary
        self.of_graph, self.of_scores = of_graph, of_scores

    @classmethod
    def restore(cls, facts: Graph, tensors: Mapping[str, Tensor], summary: dict[str, Any]) -> Self:
        relations = len(tensors["of_graph.of_relation"])
        of_scores = Network(SCORE_INPUTS, relations) if "of_scores.centre" in tensors else None
        confidence = cls(facts, Network(INPUTS, relations), of_scores, summary)
        load_weights(confidence, {key: tensor.cpu() for key, tensor in tensors.items()})
        return confidence.requires_grad_(False)

    def bind(self, ranker: Ranker) -> "Judge":
        return Judge(self, ranker, Statistics(ranker.graph, self._tables))

    @cached_property
    def _tables(self) -> Tables:
        return Statistics(self.facts).tables


class Judge:
    """A confidence at work on one graph."""

    def __init__(self, confidence: Confidence, ranker: Ranker, statistics: Statistics) -> None:
        self._confidence, self.statistics = confidence, statistics
        # A re-ranked score depends on the side asked, and on a walk from that end.
        self.ranker = ranker.base if isinstance(ranker, EvidenceRanker) else ranker
        self._commonest = cache(partial(statistics.commonest, count=_REFERENCES))

    def logits(self, triples: Ids) -> Tensor:
        """Numbers that order triples as their confidences do, and never saturate."""
        of_scores, features = self._confidence.of_scores, measure(self.statistics, triples)
        relations, inputs = torch.from_numpy(triples[:, 1].copy()), as_inputs(features)
        logits = self._confidence.of_graph.single(relations, inputs)
        if of_scores:
            corrections = of_scores.single(relations, self.score_inputs(triples, inputs, logits))
            logits += corrections * ~is_implied(features)
        return logits + hidden_to_missing(features)

    def chances(self, triples: Ids) -> NDArray[np.float32]:
        return self.as_chances(self.logits(triples))

    def as_chances(self, logits: Tensor) -> NDArray[np.float32]:
        return as_chance(logits).numpy()

    def implied(self, heads: Ids, relation: int) -> Ids:
        """The triples that one known fact suggests, as its mirror or its inverse does."""
        return nominate(self.statistics, heads, np.full_like(heads, relation))

    @property
    def nbytes(self) -> int:
        statistics = self.statistics
        arrays = *statistics.adjacency[:-1], *statistics.links, *statistics.tables
        return sum(array.nbytes for array in arrays)

    def score_inputs(self, triples: Ids, inputs: Tensor, logits: Tensor) -> Tensor:
        """A score is set beside those of a few usual answers. All of them would take too long."""
        parts = []
        for start in range(
            0, max(1, len(triples)), size := min(_TRIPLES_AT_ONCE, self.ranker.block_size)
        ):
            some = triples[start : start + size]
            anchors, relations, answers = both_directions(some, len(self.ranker.graph.relations))
            roles, places = np.unique(np.roll(relations, len(some)), return_inverse=True)
            usual = np.array([*map(self._commonest, roles.tolist())], np.int64)
            candidates = np.c_[answers, usual.reshape(-1, _REFERENCES)[places]]
            asked = map(self.ranker.on_device, (anchors, relations, candidates))
            scores = self.ranker.scores_of(*asked).cpu()
            parts.append(
                torch.cat([*scores[:, :1].chunk(2), *scores.log_softmax(1)[:, :1].chunk(2)], 1)
            )
        return torch.cat(
            [torch.cat(parts), logits[:, None], inputs[:, [ANSWERS, PER_END + ANSWERS]]], 1
        )


def is_implied(features: Floats) -> Tensor:
    """Whether one known fact suggests it. Splits keep such pairs together, so cannot judge them."""
    return torch.from_numpy(features[:, BEST_STEP] >= 0.1)


def hidden_to_missing(features: Floats) -> Tensor:
    """What turns the log odds of being hidden into the log of the chance of being missing.

    While fitting, the facts that the graph already lacked counted as false, so even a certain fact
    was hidden only half of the time. The odds undo that. At an obvious gap, the wrong answers were
    doubled too. Elsewhere the odds run a little high, as the whole graph gives more evidence.
    """
    ends = features[:, : 2 * PER_END].reshape(-1, 2, PER_END)
    lacks_the_usual = (ends[..., ANSWERS] == 0) & (ends[..., MOST_AFFINITY] >= 0.5)
    is_gap = torch.from_numpy(lacks_the_usual.any(1)) | is_implied(features)
    return torch.where(is_gap, math.log(2.2), math.log(0.8))


def as_chance(logits: Tensor) -> Tensor:
    """exp(logits), bent so that it stays below one."""
    return (logsigmoid(4 * logits) / 4).exp().clamp(max=0.999)
