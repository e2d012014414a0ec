"""Held-out triples that name what train lacks. No model can rank them better than by chance."""

import warnings

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import GraphError
from kgmodels.graph.graph import SPLITS, Graph
from kgmodels.graph.wording import some

NOTABLE = 0.1
"""A smaller share of unseen entities is usual: WN18RR has them in 7% of its test triples."""
HOPELESS = 0.9


def refuse_unlearnable(graph: Graph) -> None:
    learned = _learned(graph)
    for split in SPLITS[1:]:
        triples = graph.triples(split)
        heads, relations, tails = triples.T
        lacking = np.stack([graph.unseen[heads], ~learned[relations], graph.unseen[tails]], 1)
        if (affected := int(lacking.any(axis=1).sum())) > HOPELESS * len(triples):
            row, column = np.argwhere(lacking)[0]
            name = (graph.relations if column == 1 else graph.entities).ids[triples[row, column]]
            raise GraphError(
                f"{affected:,} of the {len(triples):,} {split} triples name an entity or relation "
                f"that train lacks, such as {some([name])}, so every model would score like "
                "chance. Check that the files spell names alike, or give all triples as one file."
            )


def problems(graph: Graph) -> list[str]:
    found = [
        text
        for split in SPLITS[1:]
        for text in entity_problems(split, graph.unseen_triples(split), len(graph.triples(split)))
    ]
    if lacking := [graph.relations.ids[i] for i in np.flatnonzero(~_learned(graph))]:
        found.append(f"Train has no triple of {some(lacking)}, so those are ranked by chance.")
    return found


def entity_problems(split: str, affected: int, size: int) -> list[str]:
    if affected <= NOTABLE * size:
        return []
    share = f"{affected / size:.0%} of the {split} triples"
    return [f"{share} name an entity that train lacks, and are ranked by chance."]


def warned(graph: Graph) -> Graph:
    """For the library's callers. The service shows the same text from the audit."""
    if found := problems(graph):
        warnings.warn(" ".join(found), stacklevel=3)
    return graph


def _learned(graph: Graph) -> NDArray[np.bool_]:
    return np.bincount(graph.train[:, 1], minlength=len(graph.relations)) > 0
