"""Sampling the false answers that true ones are compared with."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor

from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph
from kgmodels.kernels.softmax import MASKED
from kgmodels.module import Batch


def corruptions(answers: Tensor, count: int, entities: int, generator: Generator) -> Tensor:
    """[answers, count] entities drawn evenly from all but the answer itself."""
    shape = len(answers), count
    jumps = torch.randint(1, max(2, entities), shape, generator=generator, device=answers.device)
    return (answers[:, None] + jumps) % entities


def inclusion_chances(weights: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """Chances that add up to `size`, in proportion to `weights` except that none exceeds 1."""
    descending = np.sort(weights)[::-1]
    remaining = np.cumsum(descending[::-1])[::-1][:size]
    # factors[i] spreads the sample over the rest once the i heaviest are certain to be in it.
    factors = (size - np.arange(size)) / remaining
    first_that_fits = np.argmax(descending[:size] * factors <= 1 + 1e-12)
    return np.minimum(1.0, weights * float(factors[first_that_fits]))


class SharedNegatives:
    """One sample of entities for a whole batch, at a cost that ignores the graph's size.

    The entities are dealt into groups whose chances add up to one, and each group sends a member.
    """

    def __init__(self, graph: Graph, config: EmbeddingConfig, device: torch.device) -> None:
        entities = graph.stats.entities
        degrees = np.bincount(graph.train[:, ::2].ravel(), minlength=entities)
        size = min(config.negatives, entities)
        wanted = inclusion_chances((degrees + 1.0) ** config.popularity, size)
        # Members of a group never meet, so ties are shuffled: ids are not arbitrary.
        shuffled = np.random.default_rng(config.seed).permutation(entities)
        order = shuffled[np.argsort(-wanted[shuffled], kind="stable")]
        wanted = wanted[order]
        groups = (np.cumsum(wanted) - wanted / 2).astype(np.int64)
        chances = wanted / np.bincount(groups, wanted)[groups]
        self._order = torch.from_numpy(order).to(device)
        self._ends = torch.from_numpy(np.cumsum(chances)[:-1]).to(device)
        self._groups = torch.arange(size, dtype=torch.float64, device=device)
        self.log_chances = torch.from_numpy(np.log(chances[np.argsort(order)])).float().to(device)

    def sample(self, generator: Generator) -> Tensor:
        """Distinct ids in ascending order."""
        draws = torch.empty_like(self._groups).uniform_(generator=generator)
        return self._order[torch.searchsorted(self._ends, self._groups + draws)].sort().values


def mask_own_answers(scores: Tensor, batch: Batch, negative_ids: Tensor) -> Tensor:
    """Where a shared sample holds one of a query's answers, sink its score in place."""
    columns = torch.searchsorted(negative_ids, batch.answers).clamp_(max=len(negative_ids) - 1)
    masks = (negative_ids[columns] == batch.answers).to(scores.dtype) * MASKED
    return scores.index_put_((batch.query_rows(), columns), masks, accumulate=True)
