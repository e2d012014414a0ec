"""Sampling the false answers that true ones are compared with."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Generator, Tensor

from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph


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


class SharedRivals:
    """One sample of entities for a whole batch, at a cost that ignores the graph's size.

    The entities' chances are laid end to end, and a comb with teeth one apart is dropped on them.
    """

    def __init__(self, graph: Graph, config: EmbeddingConfig, device: torch.device) -> None:
        entities = graph.stats.entities
        degrees = np.bincount(graph.train[:, ::2].ravel(), minlength=entities)
        size = min(config.negatives, entities)
        chances = inclusion_chances((degrees + 1.0) ** config.popularity, size)
        # Shuffled, because a comb never catches two close neighbours and ids are not arbitrary.
        order = np.random.default_rng(config.seed).permutation(entities)
        self._order = torch.from_numpy(order).to(device)
        self._ends = torch.from_numpy(np.cumsum(chances[order])[:-1]).to(device)
        self._teeth = torch.arange(size, dtype=torch.float64, device=device)
        # With equal chances a rigid comb could pick only entities / size different samples, and
        # rivals would always meet the same company. So there each tooth falls by itself.
        self._drops = () if config.popularity else (size,)
        self.log_chances = torch.from_numpy(np.log(chances)).float().to(device)

    def sample(self, generator: Generator) -> Tensor:
        """Ids in ascending order."""
        drop = torch.rand(
            self._drops, generator=generator, dtype=torch.float64, device=generator.device
        )
        return self._order[torch.searchsorted(self._ends, self._teeth + drop)].sort().values
