"""Held-out triples that name what train lacks. No model can rank them better than by chance."""

import warnings

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import GraphError
from kgmodels.graph.graph import SPLITS, Graph, Triples
from kgmodels.graph.wording import count, some

NOTABLE = 0.1
"""A smaller share of unseen entities is usual: WN18RR has them in 7% of its test triples."""
HOPELESS = 0.9


def refuse_unlearnable(graph: Graph) -> None:
    learned = _learned(graph)
    for split in SPLITS[1:]:
        triples = graph.triples(split)
        heads, relations, tails = triples.T
        source = graph.predicted_from(split)
        absent = ~_named(graph, graph.arrays[source])
        lacking = np.stack([absent[heads], ~learned[relations], absent[tails]], 1)
        if (affected := int(lacking.any(axis=1).sum())) > HOPELESS * len(triples):
            row, column = np.argwhere(lacking)[0]
            name = (graph.relations if column == 1 else graph.entities).ids[triples[row, column]]
            raise GraphError(
                f"{affected:,} of the {len(triples):,} {split} triples name an entity or relation "
                f"that {source} lacks, such as {some([name])}, so every model would score like "
                "chance. Check that the files spell names alike, or give all triples as one file. "
                "If they are of a graph that training never sees, give that as `inference`."
            )


def problems(graph: Graph) -> list[str]:
    found = [
        text
        for split in SPLITS[1:]
        for text in entity_problems(
            split,
            graph.unseen_triples(split),
            len(graph.triples(split)),
            graph.predicted_from(split),
        )
    ]
    if lacking := [graph.relations.ids[i] for i in np.flatnonzero(~_learned(graph))]:
        found.append(f"Train has no triple of {some(lacking)}, so those are ranked by chance.")
    return found


def entity_problems(split: str, affected: int, size: int, source: str = "train") -> list[str]:
    if affected <= NOTABLE * size:
        return []
    share = f"{affected / size:.0%} of the {split} triples"
    return [f"{share} name an entity that {source} lacks, and are ranked by chance."]


def describe_inductive(graph: Graph) -> list[str]:
    if not graph.is_inductive:
        return []
    ranked = [s for s in SPLITS if len(graph.triples(s)) and graph.predicted_from(s) == "inference"]
    known = _named(graph, graph.inference)
    size = f"{count(len(graph.inference), 'triple')} among "
    size += count(int(known.sum()), "entity", "entities")
    notes = [
        f"This dataset is inductive. Its inference graph has {size}"
        + (f", and {' and '.join(ranked)} will be ranked from it." if ranked else ".")
    ]
    if both := [graph.entities.ids[i] for i in np.flatnonzero(known & ~graph.unseen)]:
        notes.append(
            f"Train has {len(both):,} of those ids too, such as {some(both, 3)}, and each is taken "
            "for one entity. If the two graphs only number theirs alike, give one other ids."
        )
    return notes


def warned(graph: Graph) -> Graph:
    """For the library's callers. The service shows the same text from the audit."""
    if found := problems(graph):
        warnings.warn(" ".join(found), stacklevel=3)
    return graph


def _learned(graph: Graph) -> NDArray[np.bool_]:
    relations = np.concatenate([graph.train[:, 1], graph.inference[:, 1]])
    return np.bincount(relations, minlength=len(graph.relations)) > 0


def _named(graph: Graph, triples: Triples) -> NDArray[np.bool_]:
    is_named = np.zeros(len(graph.entities), bool)
    is_named[triples[:, ::2]] = True
    return is_named
