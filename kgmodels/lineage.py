"""Which triples some weights were trained on, matched by name with those of another graph."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import Graph, Triples
from kgmodels.graph.keys import TripleKeys, among

NamedTriples = list[tuple[str, str, str]]


@dataclass(frozen=True)
class Lineage:
    graph: Graph
    inherited: NamedTriples
    """The triples outside that graph's train split which earlier weights were trained on."""

    def has_seen(self, triples: Triples, graph: Graph) -> NDArray[np.bool_]:
        seen = self._numbered_by(graph)
        return _among(triples, seen[(seen >= 0).all(axis=1)], graph)

    def beyond(self, graph: Graph) -> NamedTriples:
        """What was seen and is not in that graph's train split."""
        earlier = self.graph
        outside = ~_among(self._numbered_by(graph), graph.train, graph)
        of_train, of_inherited = np.split(outside, [len(earlier.train)])
        dropped = replace(earlier, train=earlier.train[of_train]).named("train")
        return [*dropped, *compress(self.inherited, of_inherited)]

    def _numbered_by(self, graph: Graph) -> Triples:
        """Train and then what was inherited, with -1 for a name that `graph` lacks."""
        earlier, columns = self.graph, []
        for role, names in enumerate(("entities", "relations", "entities")):
            positions = getattr(graph, names).positions
            of_train = positions(getattr(earlier, names).ids)[earlier.train[:, role]]
            of_inherited = positions([triple[role] for triple in self.inherited])
            columns.append(np.concatenate([of_train, of_inherited]))
        return np.stack(columns, 1)


def _among(triples: Triples, others: Triples, graph: Graph) -> NDArray[np.bool_]:
    coder = TripleKeys(len(graph.entities), len(graph.relations))
    found = among(coder.of(triples), coder.distinct(others))
    return np.asarray(found & (triples.min(axis=1) >= 0))
