"""Two small networks: one reads the graph, and the other corrects it by a model's scores."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from kgmodels.checkpoint import load_weights
from kgmodels.confidence.features import ANSWERS, INPUTS, PER_END, as_inputs, measure
from kgmodels.confidence.nominees import nominate
from kgmodels.confidence.statistics import Statistics
from kgmodels.evidence.network import Network
from kgmodels.evidence.ranker import EvidenceRanker
from kgmodels.queries import Ids, both_directions
from kgmodels.ranker import Ranker

HIDDEN = 0.1
"""The share of facts that fitting hides, and that the graph is taken to lack."""
SCORE_INPUTS = 7
_REFERENCES = 6
_TRIPLES_AT_ONCE = 4096


class Confidence(nn.Module):
    def __init__(
        self, of_graph: Network, of_scores: Network | None, summary: dict[str, Any]
    ) -> None:
        super().__init__()
        self.of_graph, self.of_scores, self.summary = of_graph, of_scores, summary

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor], summary: dict[str, Any]) -> Self:
        relations = len(tensors["of_graph.of_relation"])
        of_scores = Network(SCORE_INPUTS, relations) if "of_scores.centre" in tensors else None
        confidence = cls(Network(INPUTS, relations), of_scores, summary)
        load_weights(confidence, {key: tensor.cpu() for key, tensor in tensors.items()})
        return confidence.requires_grad_(False)

    def bind(self, ranker: Ranker) -> "Judge":
        return Judge(self, ranker, Statistics(ranker.graph))


class Judge:
    """A confidence at work on one graph."""

    def __init__(self, confidence: Confidence, ranker: Ranker, statistics: Statistics) -> None:
        self._confidence, self.statistics = confidence, statistics
        # A re-ranked score depends on the side asked, and on a walk from that end.
        self.ranker = ranker.base if isinstance(ranker, EvidenceRanker) else ranker
        self._references = _commonest_answers(statistics)

    def logits(self, triples: Ids) -> Tensor:
        """The log odds that a triple like each of these was among the hidden facts."""
        of_scores = self._confidence.of_scores
        relations, inputs = torch.from_numpy(triples[:, 1].copy()), self.inputs(triples)
        logits = self._confidence.of_graph.single(relations, inputs)
        if of_scores:
            logits += of_scores.single(relations, self.score_inputs(triples, inputs, logits))
        return logits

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
        return int(sum(array.nbytes for array in arrays) + 3 * statistics.counts.data.nbytes)

    def inputs(self, triples: Ids) -> Tensor:
        return torch.from_numpy(as_inputs(measure(self.statistics, triples)))

    def score_inputs(self, triples: Ids, inputs: Tensor, logits: Tensor) -> Tensor:
        """A score is set beside those of a few usual answers. All of them would take too long."""
        parts = []
        for start in range(
            0, max(1, len(triples)), size := min(_TRIPLES_AT_ONCE, self.ranker.block_size)
        ):
            some = triples[start : start + size]
            anchors, relations, answers = both_directions(some, len(self.ranker.graph.relations))
            candidates = np.concatenate([answers[:, None], self._references[relations]], 1)
            asked = map(self.ranker.on_device, (anchors, relations, candidates))
            scores = self.ranker.scores_of(*asked).cpu()
            parts.append(
                torch.cat([*scores[:, :1].chunk(2), *scores.log_softmax(1)[:, :1].chunk(2)], 1)
            )
        return torch.cat(
            [torch.cat(parts), logits[:, None], inputs[:, [ANSWERS, PER_END + ANSWERS]]], 1
        )


def as_chance(logits: Tensor) -> Tensor:
    """From the odds of being hidden to the chance of being missing.

    While fitting, the facts that the graph already lacked looked like hidden ones, and counted as
    false. So even a certain fact was among the hidden only about half of the time.
    """
    share = logits.sigmoid()
    chance = share * (_MISSING * (1 + _MISSING) / (1 - share).clamp(min=1e-6)).sqrt()
    return (chance / (1 + chance**4) ** 0.25).clamp(max=0.999)


# The facts that the graph lacks, for each that is hidden.
_MISSING = 1 / (1 - HIDDEN)


def _commonest_answers(statistics: Statistics) -> Ids:
    graph, counts = statistics.adjacency, statistics.counts.tocsc()
    found = np.zeros((graph.relations, _REFERENCES), np.int64)
    for role in range(graph.relations):
        holders = slice(*counts.indptr[role : role + 2])
        order = np.argsort(-counts.data[holders], kind="stable")[:_REFERENCES]
        found[role] = np.resize(counts.indices[holders][order], _REFERENCES)
    return np.roll(found, graph.relations // 2, 0)
