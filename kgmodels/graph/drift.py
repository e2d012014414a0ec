"""How the facts of one graph differ from those of an earlier one, matched by name."""

from dataclasses import dataclass

import numpy as np

from kgmodels.graph.graph import Graph, Triples
from kgmodels.graph.keys import TripleKeys, among


@dataclass(frozen=True)
class Movement:
    facts: int
    """How many the earlier graph has."""
    added: int
    removed: int

    @property
    def changes(self) -> int:
        return self.added + self.removed

    @property
    def share(self) -> float:
        return self.changes / self.facts


def added_since(earlier: Graph, later: Graph) -> Triples:
    """The facts that only `later` has, numbered as in `earlier`, with -1 for a name it lacks."""
    entities = earlier.entities.positions(later.entities.ids)
    relations = earlier.relations.positions(later.relations.ids)
    heads, middles, tails = _distinct_facts(later).T
    triples = np.stack([entities[heads], relations[middles], entities[tails]], 1)
    keys = TripleKeys(len(earlier.entities), len(earlier.relations))
    was_there = (triples >= 0).all(1) & among(keys.of(triples), keys.distinct(earlier.facts))
    return triples[~was_there]


def movement(earlier: Graph, later: Graph) -> Movement:
    then, now = (len(_distinct_facts(graph)) for graph in (earlier, later))
    added = len(added_since(earlier, later))
    return Movement(then, added, removed=then + added - now)


def _distinct_facts(graph: Graph) -> Triples:
    """An inductive dataset's two graphs may share some."""
    keys = TripleKeys(len(graph.entities), len(graph.relations))
    return keys.triples(keys.distinct(graph.facts)) if graph.is_inductive else graph.facts
