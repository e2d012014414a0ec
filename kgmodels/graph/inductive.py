"""The two graphs of an inductive dataset, each with only its own entities."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kgmodels.graph.changes import with_entities
from kgmodels.graph.graph import HELD_OUT, NEGATIVES, Graph, Triples


class Parts(NamedTuple):
    training: Graph
    inference: Graph
    """Its train split has the facts that answers come from."""


def parts_of(graph: Graph) -> Parts:
    """Test is ranked in the inference graph, and valid in the one that has more of its entities.

    Any other dataset is both of its parts.
    """
    if not len(graph.inference):
        return Parts(graph, graph)
    nothing = graph.train[:0]
    trained_with = [split for split in HELD_OUT if graph.predicted_from(split) == "train"]

    def part(facts: Triples, has_held_out: bool) -> Graph:
        lacking = [split for split in HELD_OUT if (split in trained_with) == has_held_out]
        emptied: dict[str, Any] = dict.fromkeys(
            [*lacking, *(NEGATIVES[s] for s in lacking)], nothing
        )
        return _without_others(replace(graph, train=facts, inference=nothing, **emptied))

    return Parts(part(graph.train, False), part(graph.inference, True))


def merged(graph: Graph) -> Graph:
    """The facts of both graphs as one train split, with nothing held out."""
    emptied: dict[str, Any] = dict.fromkeys(graph.arrays, graph.train[:0])
    emptied["train"] = np.concatenate([graph.train, graph.inference])
    return replace(graph, **emptied)


def _without_others(graph: Graph) -> Graph:
    is_kept = np.zeros(len(graph.entities), bool)
    for triples in (graph.train, graph.valid, graph.test):
        is_kept[triples[:, ::2]] = True
    return with_entities(graph, is_kept)
