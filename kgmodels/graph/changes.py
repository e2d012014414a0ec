"""A few facts added to a graph or removed from it, without reading or splitting it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import GraphError
from kgmodels.graph.graph import SPLITS, Graph, Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.graph.vocabulary import Vocabulary

Fact = tuple[str, str, str]
"""Head, relation and tail, as ids."""


@dataclass(frozen=True)
class Changes:
    """A fact in both lists is removed and then added."""

    add: Sequence[Fact] = ()
    remove: Sequence[Fact] = ()

    @classmethod
    def named(
        cls, graph: Graph, add: Sequence[Sequence[str]] = (), remove: Sequence[Sequence[str]] = ()
    ) -> "Changes":
        """From names as people type them. One that the graph lacks is the id of something new."""

        def as_id(name: str, names: Vocabulary, kind: str) -> str:
            return names.ids[names.index(name, kind)] if name in names else name

        def as_fact(head: str, relation: str, tail: str) -> Fact:
            return (
                as_id(head, graph.entities, "entity"),
                as_id(relation, graph.relations, "relation"),
                as_id(tail, graph.entities, "entity"),
            )

        return cls([as_fact(*fact) for fact in add], [as_fact(*fact) for fact in remove])


def changed(graph: Graph, changes: Changes) -> Graph:
    """Added facts go to the end of train, from whichever split had them, and new names to the end
    of the vocabularies. An entity that loses its last fact is dropped."""
    entities = graph.entities.extended([name for fact in changes.add for name in fact[::2]])
    relations = graph.relations.extended([fact[1] for fact in changes.add])
    keys = TripleKeys(len(entities), len(relations))
    added, removed = (
        _numbered(dict.fromkeys(facts), entities, relations)
        for facts in (changes.add, changes.remove)
    )
    named = np.concatenate([added, removed])
    arrays: dict[str, Any] = {
        name: _without(triples, named, keys) for name, triples in graph.arrays.items()
    }
    arrays["train"] = np.concatenate([arrays["train"], added])
    if not len(arrays["train"]):
        raise GraphError("This change would leave no triple in train.")

    is_kept = np.ones(len(entities), bool)
    if len(removed):
        is_kept[removed[:, ::2]] = False
        for split in SPLITS:
            is_kept[arrays[split][:, 0]] = is_kept[arrays[split][:, 2]] = True
    if not is_kept.all():
        entities = entities.take(np.flatnonzero(is_kept))
        arrays = {name: _renumbered(triples, is_kept) for name, triples in arrays.items()}
    return replace(graph, entities=entities, relations=relations, **arrays)


def _numbered(facts: dict[Fact, None], entities: Vocabulary, relations: Vocabulary) -> Triples:
    """Those whose names are all known."""
    columns = [
        names.positions([fact[column] for fact in facts])
        for column, names in enumerate((entities, relations, entities))
    ]
    triples = np.stack(columns, 1)
    return triples[(triples >= 0).all(1)]


def _without(triples: Triples, unwanted: Triples, keys: TripleKeys) -> Triples:
    is_named = np.zeros(keys.shape[0], bool)
    is_named[unwanted[:, 0]] = True
    rows = np.flatnonzero(is_named[triples[:, 0]])
    found = rows[among(keys.of(triples[rows]), keys.distinct(unwanted))]
    return np.delete(triples, found, 0) if len(found) else triples


def _renumbered(triples: Triples, is_kept: NDArray[np.bool_]) -> Triples:
    triples = triples[is_kept[triples[:, 0]] & is_kept[triples[:, 2]]]
    triples[:, ::2] = (np.cumsum(is_kept) - 1)[triples[:, ::2]]
    return triples
