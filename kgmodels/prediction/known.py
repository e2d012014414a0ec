"""The facts that a graph already holds, in whichever split."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.graph import SPLITS, Graph
from kgmodels.queries import AnswerIndex, Ids


class KnownFacts:
    def __init__(self, graph: Graph) -> None:
        self._by_split = {split: AnswerIndex(graph.triples(split), graph.stats) for split in SPLITS}

    def splits(self, anchors: Ids, relations: Ids, answers: Ids) -> NDArray[np.object_]:
        """The name of the split that holds each fact, or None. The arguments broadcast."""
        found = np.full(np.broadcast(anchors, relations, answers).shape, None)
        for split, index in self._by_split.items():
            found[index.contains(anchors, relations, answers)] = split
        return found

    def hide(self, scores: Tensor, anchors: Ids, relations: Ids) -> None:
        """Give every known answer -inf in the [queries, entities] scores."""
        for index in self._by_split.values():
            counts, answers = index.answers(anchors, relations)
            cells = np.stack([np.repeat(np.arange(len(anchors)), counts), answers])
            rows, columns = torch.from_numpy(cells).to(scores.device)
            scores[rows, columns] = -torch.inf
