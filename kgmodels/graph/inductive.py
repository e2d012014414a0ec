"""The two graphs of an inductive dataset, each with only its own entities."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kgmodels.graph.changes import with_entities
from kgmodels.graph.graph import HELD_OUT, NEGATIVES, Graph, Split, Triples
from kgmodels.graph.keys import TripleKeys


class Parts(NamedTuple):
    training: Graph
    inference: Graph
    """Its train split has the facts that answers come from."""


def parts_of(graph: Graph) -> Parts:
    """Each held-out split goes with the facts that it is ranked from.

    Any other dataset is both of its parts.
    """
    if not graph.is_inductive:
        return Parts(graph, graph)
    nothing = graph.train[:0]

    def part(facts: str) -> Graph:
        others = [split for split in HELD_OUT if graph.predicted_from(split) != facts]
        emptied: dict[str, Any] = dict.fromkeys([*others, *(NEGATIVES[s] for s in others)], nothing)
        return _without_others(
            replace(graph, train=graph.arrays[facts], inference=nothing, **emptied)
        )

    return Parts(part("train"), part("inference"))


def part_with(graph: Graph, split: Split) -> Graph:
    """The part that this split is ranked in."""
    parts = parts_of(graph)
    return parts.training if graph.predicted_from(split) == "train" else parts.inference


def merged(graph: Graph, parts: Sequence[Triples]) -> Graph:
    """The facts of these parts as one train split, with nothing held out."""
    keys = TripleKeys(len(graph.entities), len(graph.relations))
    arrays: dict[str, Any] = dict.fromkeys(graph.arrays, graph.train[:0])
    arrays["train"] = keys.triples(keys.distinct(np.concatenate(parts)))
    return replace(graph, **arrays)


def _without_others(graph: Graph) -> Graph:
    is_kept = np.zeros(len(graph.entities), bool)
    for triples in (graph.train, graph.valid, graph.test):
        is_kept[triples[:, ::2]] = True
    return with_entities(graph, is_kept)
