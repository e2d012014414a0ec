"""How much each fact counts in training."""

import numpy as np
from numpy.typing import NDArray

from kgmodels.config import RunConfig, impossible
from kgmodels.graph import Graph, Triples


def check_weights(config: RunConfig, graph: Graph) -> None:
    if not getattr(config, "fact_weights", False):
        return
    given = graph.weights_of(graph.train)
    if not (given > 0).any():
        raise impossible("fact_weights", "needs a graph whose facts have weights above 0")
    if (given < 0).any():
        reason = f"{(given < 0).sum():,} facts have a weight below 0; remove or rescale them"
        raise impossible("fact_weights", reason)


def relative_weights(graph: Graph, triples: Triples) -> NDArray[np.float32]:
    """As multiples of their mean, so that their unit changes nothing. One that has none gets 1."""
    given = graph.weights_of(triples).clip(min=0)
    if not (given > 0).any():
        return np.ones(len(triples), np.float32)
    return np.asarray(np.nan_to_num(given / np.nanmean(given), nan=1), np.float32)
