"""Teaching a text model the facts of a graph."""

from collections.abc import Generator
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from kgmodels.config import PathConfig
from kgmodels.evidence.mentions import mentions_of
from kgmodels.evidence.text_model import TextModel
from kgmodels.graph import Graph
from kgmodels.queries import both_directions
from kgmodels.randomness import reseed
from kgmodels.training.optimizer import descend
from kgmodels.training.weights import relative_weights

_EPOCHS, _RATE = 6, 0.003
_RANDOM_NEGATIVES = 512
_MOST_QUERIES = 2**21


def fit_text(
    start: TextModel | None, graph: Graph, config: PathConfig
) -> Generator[float, None, TextModel | None]:
    """A copy that has learned this graph's train split. One that has learned before needs less.

    Each answer is told from the batch's other answers, its anchors, and some random entities.
    """
    if start is None or not len(graph.train):
        return start
    is_warm = bool(start.network.bonus.any())
    network, generator = deepcopy(start.network), reseed(torch.Generator(), config.seed)
    vectors, mentions = start.vectors.float(), mentions_of(start.entities)
    queries = torch.from_numpy(np.stack(both_directions(graph.train, len(graph.relations))))
    count, weights = queries.shape[1], torch.ones(queries.shape[1])
    if getattr(config, "fact_weights", False):
        weights = torch.from_numpy(relative_weights(graph, graph.train)).repeat(2)
    epochs = min(1 if is_warm else _EPOCHS, -(-_MOST_QUERIES // count))
    order = torch.cat([torch.randperm(count, generator=generator) for _ in range(epochs)])
    batches = order[:_MOST_QUERIES].split(min(512, max(32, count // 64)))

    def loss(batch: Tensor) -> Tensor:
        anchors, relations, answers = queries[:, batch]
        others = torch.randint(len(vectors), (_RANDOM_NEGATIVES,), generator=generator)
        pool, places = torch.cat([answers, anchors, others]).unique(return_inverse=True)
        scores = network.queries(vectors[anchors], relations) @ network.candidates(vectors[pool]).T
        bonuses = network.bonuses(relations).T
        for bonus, kind in zip(bonuses, mentions.of(anchors.numpy()), strict=True):
            cells = kind[:, pool.numpy()].tocoo()
            rows, columns = torch.from_numpy(np.array(cells.coords, np.int64))
            earned = bonus.index_select(0, rows) * torch.from_numpy(cells.data)
            scores.index_put_((rows, columns), earned, accumulate=True)
        losses = cross_entropy(scores, places[: len(batch)], reduction="none")
        return losses @ weights[batch] / len(batch)

    yield from descend(network, loss, batches, _RATE / 4 if is_warm else _RATE)
    return TextModel(start.encoder, start.entities, start.vectors, network.requires_grad_(False))
