"""`rdf:type` triples are facts like any other, and also give their subjects a type.

A type is called by its class's label. One that is held out gives none, or it would be given away.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph.graph import Graph, Triples
from kgmodels.graph.vocabulary import Vocabulary

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDF_TYPE = f"{RDF}type"


def _state_types(triples: Triples, relations: Vocabulary) -> NDArray[np.bool_]:
    is_type: NDArray[np.bool_] = triples[:, 1] == relations.positions([RDF_TYPE])[0]
    return is_type


def needed_as_types(triples: Triples, relations: Vocabulary) -> NDArray[np.bool_]:
    """Those that a drawn split leaves in train, unless there is nothing else to draw."""
    is_type = _state_types(triples, relations)
    return is_type & ~is_type.all()


def with_types(graph: Graph) -> Graph:
    types = list(graph.entities.types)
    if not (implied := _implied(graph)):
        return graph
    for entity, classes in implied.items():
        types[entity] = tuple(dict.fromkeys((*types[entity], *sorted(classes))))
    return replace(graph, entities=graph.entities.with_types(types))


def stated_apart(graph: Graph) -> Vocabulary:
    """The entities with only those types that no triple gives, which an update carries over."""
    types = list(graph.entities.types)
    for entity, classes in _implied(graph).items():
        types[entity] = tuple(name for name in types[entity] if name not in classes)
    return graph.entities.with_types(types)


def following(earlier: Graph, later: Graph, changed: Triples) -> Graph:
    """With the types that changing these triples gives and takes. Both graphs number alike."""
    subjects = np.unique(changed[_state_types(changed, later.relations), 0])
    if not len(subjects):
        return later
    types, had, has = list(later.entities.types), *(_implied(g, subjects) for g in (earlier, later))
    for entity in subjects.tolist():
        stated = [name for name in types[entity] if name not in had[entity]]
        types[entity] = tuple(dict.fromkeys((*stated, *sorted(has[entity]))))
    return replace(later, entities=later.entities.with_types(types))


def _implied(graph: Graph, subjects: NDArray[np.int64] | None = None) -> dict[int, set[str]]:
    names, found = graph.entities, defaultdict(set)
    for known in (graph.train, graph.inference):
        rows = known[_state_types(known, graph.relations)]
        rows = rows if subjects is None else rows[np.isin(rows[:, 0], subjects)]
        for entity, _, kind in rows.tolist():
            if not names.ids[kind].startswith("_:"):
                found[entity].add(names.labels[kind])
    return found
