"""The facts that a graph already holds, in whichever split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.graph import SPLITS, Graph, Split
from kgmodels.graph.indexes import Patch
from kgmodels.queries import AnswerIndex, Ids


def with_known(graph: Graph, splits: Sequence[Split]) -> Graph:
    """The graph with the triples of these splits moved to the end of train."""
    moved = [split for split in splits if len(graph.triples(split))]
    if not moved:
        return graph
    emptied: dict[str, Any] = dict.fromkeys(moved, graph.train[:0])
    return replace(
        graph, train=np.concatenate([graph.train, *map(graph.triples, moved)]), **emptied
    )


class KnownFacts:
    def __init__(self, graph: Graph) -> None:
        self._by_split = {split: AnswerIndex(graph.triples(split), graph.stats) for split in SPLITS}
        self.rejected = AnswerIndex(graph.rejected, graph.stats) if len(graph.rejected) else None

    @classmethod
    def of_graph(cls, graph: Graph) -> Self:
        return cls(graph)

    def patched(self, patch: Patch) -> Self:
        later = self.of_graph(patch.facts)
        for split, index in self._by_split.items():
            later._by_split[split] = index.with_answers_of(patch.entities, later._by_split[split])
        return later

    def splits(self, anchors: Ids, relations: Ids, answers: Ids) -> NDArray[np.object_]:
        """The name of the split that holds each fact, or None. The arguments broadcast."""
        found = np.full(np.broadcast(anchors, relations, answers).shape, None)
        for split, index in self._by_split.items():
            found[index.contains(anchors, relations, answers)] = split
        return found

    def hide(self, scores: Tensor, anchors: Ids, relations: Ids) -> None:
        """Give every known or rejected answer -inf in the [queries, entities] scores."""
        scores[self.cells(anchors, relations, SPLITS, scores.device)] = -torch.inf
        self.hide_rejected(scores, anchors, relations)

    def hide_rejected(self, scores: Tensor, anchors: Ids, relations: Ids) -> None:
        if self.rejected:
            counts, answers = self.rejected.answers(anchors, relations)
            scores[np.repeat(np.arange(len(anchors)), counts), answers] = -torch.inf

    def are_rejected(self, anchors: Ids, relations: Ids, answers: Ids) -> NDArray[np.bool_]:
        """The arguments broadcast."""
        if self.rejected:
            return self.rejected.contains(anchors, relations, answers)
        return np.zeros(np.broadcast(anchors, relations, answers).shape, bool)

    def cells(
        self, anchors: Ids, relations: Ids, splits: Sequence[Split], device: torch.device
    ) -> tuple[Tensor, Tensor]:
        """The rows and columns of these splits' answers among [queries, entities] scores."""
        found = [self._by_split[split].answers(anchors, relations) for split in splits]
        parts = [[np.repeat(np.arange(len(anchors)), counts), ids] for counts, ids in found]
        rows, columns = torch.from_numpy(np.concatenate(parts, 1)).to(device)
        return rows, columns


def lift(scores: Tensor, cells: tuple[Tensor, Tensor]) -> Tensor:
    """Where need be, raise a row's known cells alike until they all stand above the rest."""
    rows, known = cells[0], scores[cells]
    if len(known):
        scores[cells] = -torch.inf
        best = scores.amax(1)
        lowest = torch.full_like(best, torch.inf).scatter_reduce_(0, rows, known, "amin")
        scores[cells] = known + torch.where(lowest > best, 0, best - lowest + 1)[rows]
    return scores
