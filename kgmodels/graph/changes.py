"""A few facts added to a graph or removed from it, without reading or splitting it again."""

import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kgmodels.errors import GraphError, QueryError
from kgmodels.graph import rdf_types
from kgmodels.graph.graph import HELD_OUT, NEGATIVES, SPLITS, Graph, Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.graph.vocabulary import Vocabulary

Fact = tuple[str, str, str]
"""Head, relation and tail, as ids."""
Standing = Literal["absent", "fact", "held_out", "false", "rejected"]
"""What a graph says of a triple. `held_out` is a fact that no model answers from: one of a split
that was given, not drawn, or one that only an inductive dataset's training graph has."""

FACTS = (*SPLITS, "inference")
"""The arrays of a graph that hold true triples."""


@dataclass(frozen=True)
class Changes:
    """A fact that is in `remove` and in another list is removed first."""

    add: Sequence[Fact] = ()
    remove: Sequence[Fact] = ()
    reject: Sequence[Fact] = ()
    """Triples that are never to be proposed. They add no name to the graph."""

    def __bool__(self) -> bool:
        return bool(self.add or self.remove or self.reject)

    @classmethod
    def named(
        cls, graph: Graph, add: Iterable[Sequence[str]] = (), remove: Iterable[Sequence[str]] = ()
    ) -> "Changes":
        """From names as people type them. One that the graph lacks is the id of something new."""
        added, removed = ([as_fact(graph, fact) for fact in facts] for facts in (add, remove))
        return cls(with_mirrors(graph, added), with_mirrors(graph, removed))


def with_mirrors(graph: Graph, facts: Sequence[Fact]) -> list[Fact]:
    """A fact of an undirected relation stands in both directions."""
    mirrors = [fact[::-1] for fact in facts if fact[1] in graph.undirected]
    return list(dict.fromkeys([*facts, *mirrors]))


def as_fact(graph: Graph, named: Sequence[str]) -> Fact:
    if isinstance(named, str) or len(named) != 3 or not all(str(name).strip() for name in named):
        raise QueryError(f"A fact is a head, a relation and a tail, unlike {named!r}.")
    head, relation, tail = map(str, named)
    return (
        as_id(head, graph.entities, "entity"),
        as_id(relation, graph.relations, "relation"),
        as_id(tail, graph.entities, "entity"),
    )


def as_id(name: str, names: Vocabulary, kind: str) -> str:
    """As in an update from a file: ids are exact, and labels match in any letter case."""
    tidy = unicodedata.normalize("NFC", name.strip())
    for spelling, position in zip((name, tidy), names.positions([name, tidy]), strict=True):
        if position >= 0:
            return spelling
    # Where ids are numbers, a new number is a new id, even if something has it for a label.
    if any(not (tidy + names.ids[i]).isdecimal() for i in names.labelled(tidy)):
        return names.ids[names.index(tidy, kind)]
    return tidy


def changed(graph: Graph, changes: Changes) -> Graph:
    """Added facts go to the end of train, from whichever split had them, and new names to the end
    of the vocabularies. An entity that loses its last fact is dropped.

    An inductive dataset answers from its inference graph, which takes the place of train here.
    """
    entities = graph.entities.extended([name for fact in changes.add for name in fact[::2]])
    relations = graph.relations.extended([fact[1] for fact in changes.add])
    keys = TripleKeys(len(entities), len(relations))
    # A change may be older than the upload that made its relation undirected.
    added, removed, rejected = (
        _complete(numbered(with_mirrors(graph, facts), entities, relations))
        for facts in (changes.add, changes.remove, changes.reject)
    )
    rejected = _without(rejected, added, keys)
    named = np.concatenate([added, removed, rejected])
    leaving = dict.fromkeys(graph.arrays, named)
    for split, name in NEGATIVES.items():  # The user's false triples stay until they are facts.
        leaving[name] = np.concatenate([added, removed]) if split in graph.drawn else added
    if graph.is_inductive:
        leaving["train"] = named[len(added) :]
    arrays: dict[str, Any] = {
        name: _without(triples, leaving[name], keys) for name, triples in graph.arrays.items()
    }
    target = "inference" if graph.is_inductive else "train"
    for name, new in ((target, added), ("rejected", rejected)):
        arrays[name] = np.concatenate([arrays[name], new]) if len(new) else arrays[name]
    for name in (target, "train"):
        if not len(arrays[name]):
            raise GraphError(f"This change would leave no triple in {name}.")

    is_kept = np.ones(len(entities), bool)
    if len(named) > len(added):
        is_kept[named[:, ::2]] = False
        for name in FACTS:
            is_kept[arrays[name][:, 0]] = is_kept[arrays[name][:, 2]] = True
    later = replace(graph, entities=entities, relations=relations, **arrays)
    return with_entities(rdf_types.following(graph, later, named), is_kept)


def with_entities(graph: Graph, is_kept: NDArray[np.bool_]) -> Graph:
    """Without the others, and without any triple that names one."""
    if is_kept.all():
        return graph
    arrays: dict[str, Any] = {
        name: _renumbered(triples, is_kept) for name, triples in graph.arrays.items()
    }
    return replace(graph, entities=graph.entities.take(np.flatnonzero(is_kept)), **arrays)


def standings(graph: Graph, facts: Sequence[Fact]) -> list[Standing]:
    triples = numbered(facts, graph.entities, graph.relations)
    is_named, keys = (triples >= 0).all(1), TripleKeys(len(graph.entities), len(graph.relations))
    source = "inference" if graph.is_inductive else "train"
    answering = [source, *(s for s in graph.drawn if graph.predicted_from(s) == source)]
    meanings: dict[str, Standing] = {n: "fact" if n in answering else "held_out" for n in FACTS}
    meanings |= dict.fromkeys(NEGATIVES.values(), "false")
    meanings["rejected"] = "rejected"
    found = np.full(len(facts), "absent", object)
    for name, meaning in meanings.items():
        held = graph.arrays[name]
        held = held[_rows_of(held, triples[is_named], keys)]
        found[is_named & among(keys.of(triples), keys.distinct(held))] = meaning
    return list(found)


def with_rejected_as_false(graph: Graph) -> Graph:
    """Rejected triples join the false triples of the drawn splits. Given splits stay as given."""
    drawn = [split for split in graph.drawn if len(graph.triples(split))]
    keys, new = TripleKeys(len(graph.entities), len(graph.relations)), graph.rejected
    new = _without(new, np.concatenate([graph.negatives(split) for split in HELD_OUT]), keys)
    if graph.held_out:
        new = new[np.isin(new[:, 1], graph.relations.positions(graph.held_out))]
    if not drawn or not len(new):
        return graph
    # By its names, so that a triple has the same split in every version.
    turns = np.array([zlib.crc32("\t".join(fact).encode()) for fact in as_facts(graph, new)])
    arrays: dict[str, Any] = {
        NEGATIVES[split]: np.concatenate([graph.negatives(split), new[turns % len(drawn) == turn]])
        for turn, split in enumerate(drawn)
    }
    return replace(graph, **arrays)


def numbered(facts: Sequence[Fact], entities: Vocabulary, relations: Vocabulary) -> Triples:
    """With -1 for a name that is not there."""
    columns = [
        names.positions([fact[column] for fact in facts])
        for column, names in enumerate((entities, relations, entities))
    ]
    return np.stack(columns, 1)


def as_facts(graph: Graph, triples: Triples) -> list[Fact]:
    entities, relations = graph.entities.ids, graph.relations.ids
    return [(entities[h], relations[r], entities[t]) for h, r, t in triples.tolist()]


def _complete(triples: Triples) -> Triples:
    return triples[(triples >= 0).all(1)]


def _rows_of(triples: Triples, sought: Triples, keys: TripleKeys) -> NDArray[np.intp]:
    """Only rows with one of the heads are compared, so that a few facts need no index."""
    is_named = np.zeros(keys.shape[0], bool)
    is_named[sought[:, 0]] = True
    rows = np.flatnonzero(is_named[triples[:, 0]])
    return rows[among(keys.of(triples[rows]), keys.distinct(sought))]


def _without(triples: Triples, unwanted: Triples, keys: TripleKeys) -> Triples:
    found = _rows_of(triples, unwanted, keys)
    return np.delete(triples, found, 0) if len(found) else triples


def _renumbered(triples: Triples, is_kept: NDArray[np.bool_]) -> Triples:
    triples = triples[is_kept[triples[:, 0]] & is_kept[triples[:, 2]]]
    triples[:, ::2] = (np.cumsum(is_kept) - 1)[triples[:, ::2]]
    return triples
