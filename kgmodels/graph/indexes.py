"""Indexes of a graph: each is built once, and follows a small change without being built again."""

from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph.graph import SPLITS, Graph

Positions = NDArray[np.int64]
Stretches = tuple[NDArray[np.integer], NDArray[np.integer]]
"""Where each changed entity's part of an array starts, and where it ends."""


@dataclass(frozen=True)
class Patch:
    """What differs between two graphs in which the same numbers mean the same entities."""

    entities: Positions
    """Those whose facts changed, ascending. New ones come last."""
    facts: Graph
    """All that the later graph says of them."""
    earlier: Graph


class Index(Protocol):
    """It must hold no reference to its graph, or neither would ever be freed."""

    @classmethod
    def of_graph(cls, graph: Graph) -> Self: ...

    def patched(self, patch: Patch) -> Self: ...


Kind = TypeVar("Kind", bound=Index)
_built: WeakKeyDictionary[Graph, dict[type[Index], Index]] = WeakKeyDictionary()


def index_of(kind: type[Kind], graph: Graph) -> Kind:
    built = _built.setdefault(graph, {})
    if kind not in built:
        built[kind] = kind.of_graph(graph)
    return cast(Kind, built[kind])


def carry_over(earlier: Graph, later: Graph, entities: Positions) -> None:
    """Give `later` the indexes of `earlier`, which differs only in these entities' facts."""
    is_changed = np.zeros(len(later.entities), bool)
    is_changed[entities] = True
    splits: dict[str, Any] = {
        split: triples[is_changed[triples[:, 0]] | is_changed[triples[:, 2]]]
        for split, triples in zip(SPLITS, map(later.triples, SPLITS), strict=True)
    }
    patch = Patch(np.flatnonzero(is_changed), replace(later, **splits), earlier)
    built = _built.setdefault(later, {})
    for kind, index in list(_built.get(earlier, {}).items()):
        if kind not in built:
            built[kind] = index.patched(patch)


def spliced(whole: NDArray[Any], old: Stretches, parts: NDArray[Any], new: Stretches) -> Any:
    """`whole`, with each old stretch replaced by a new stretch of `parts`."""
    pieces, done = [], 0
    for start, end, first, last in zip(*(bounds.tolist() for bounds in (*old, *new)), strict=True):
        pieces += [whole[done:start], parts[first:last]]
        done = end
    return np.concatenate([*pieces, whole[done:]])
