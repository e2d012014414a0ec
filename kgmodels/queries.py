"""Facts as questions. (h, r, t) answers the query (h, r) with t, and (t, r + R) with h.

With R relations, a *directed* relation id below R asks for tails, and one from R on for heads.
"""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import GraphStats
from kgmodels.graph.indexes import spliced

if TYPE_CHECKING:
    from torch import Tensor

Ids = NDArray[np.int64]

FOLDS = 5


def fold_of(anchors: "Tensor", relations: "Tensor") -> "Tensor":
    """What is fitted on validation is fitted once without each fold, to rank that fold."""
    return (anchors * 7919 + relations * 104_729) % 1009 % FOLDS


def both_directions(triples: Ids, relations: int) -> tuple[Ids, Ids, Ids]:
    """Anchors, directed relations and answers: every triple's tail query, then its head query."""
    heads, middles, tails = triples.T
    return (
        np.concatenate([heads, tails]),
        np.concatenate([middles, middles + relations]),
        np.concatenate([tails, heads]),
    )


def as_triples(anchors: Ids, directed: Ids, answers: Ids, relations: int) -> Ids:
    """The [n, 3] triples that answers complete. The arguments broadcast."""
    is_head = directed >= relations
    columns = (
        np.where(is_head, answers, anchors),
        directed % relations,
        np.where(is_head, anchors, answers),
    )
    return np.stack(np.broadcast_arrays(*columns), -1).reshape(-1, 3)


def expand_ranges(starts: Ids, counts: Ids) -> Ids:
    """The ranges `start, …, start + count - 1`, end to end."""
    ends = np.cumsum(counts)
    ids: Ids = np.repeat(starts - (ends - counts), counts) + np.arange(counts.sum())
    return ids


@dataclass(frozen=True)
class Queries:
    """Distinct queries, each with its stretch of `answers`."""

    anchors: Ids
    relations: Ids
    starts: Ids
    counts: Ids
    answers: Ids


class AnswerIndex:
    """The answers that some triples give to any query, as one sorted array."""

    def __init__(self, triples: Ids, stats: GraphStats) -> None:
        # With room for more entities, a few new ones leave every key as it is.
        self._entities, self._directed = 1 << stats.entities.bit_length(), 2 * stats.relations
        self._keys = np.sort(self._keys_of(*both_directions(triples, stats.relations)))

    def with_answers_of(self, entities: Ids, other: "AnswerIndex") -> "AnswerIndex":
        """What these entities are asked is answered as in the other index, and the rest as here."""
        old, new = (
            (
                index.positions(entities, entities * 0, 0),
                index.positions(entities + 1, entities * 0, 0),
            )
            for index in (self, other)
        )
        keys, merged = self._keys, copy(other)
        if other._entities != self._entities:
            keys = keys + keys // self._entities * (other._entities - self._entities)
        merged._keys = spliced(keys, old, other._keys, new)
        return merged

    def _keys_of(self, anchors: Ids, relations: Ids, answers: Ids | int) -> Ids:
        return np.asarray(
            (anchors * self._directed + relations) * self._entities + answers, np.int64
        )

    def positions(self, anchors: Ids, relations: Ids, answers: Ids | int) -> Ids:
        """Where these facts stand, or would stand, in the order of `queries().answers`."""
        return np.searchsorted(self._keys, self._keys_of(anchors, relations, answers))

    def contains(self, anchors: Ids, relations: Ids, answers: Ids) -> NDArray[np.bool_]:
        after = self.positions(anchors, relations, answers + 1)
        found: NDArray[np.bool_] = after > self.positions(anchors, relations, answers)
        return found

    def counts(self, anchors: Ids, relations: Ids) -> Ids:
        """How many answers each query has."""
        after = self.positions(anchors, relations, self._entities)
        return after - self.positions(anchors, relations, 0)

    def answers(self, anchors: Ids, relations: Ids) -> tuple[Ids, Ids]:
        """How many answers each query has, and all of those answers end to end."""
        starts, counts = self.positions(anchors, relations, 0), self.counts(anchors, relations)
        return counts, self.answers_at(expand_ranges(starts, counts))

    def answers_at(self, positions: Ids) -> Ids:
        return self._keys[positions] % self._entities

    def edges(self, anchors: Ids) -> tuple[Ids, Ids, Ids]:
        """Every fact of these entities: its anchor's place, directed relation and answer."""
        starts, ends = (self.positions(a, np.zeros_like(a), 0) for a in (anchors, anchors + 1))
        asked, answers = np.divmod(self._keys[expand_ranges(starts, ends - starts)], self._entities)
        return np.repeat(np.arange(len(anchors)), ends - starts), asked % self._directed, answers

    def queries(self) -> Queries:
        asked, answers = np.divmod(self._keys, self._entities)
        starts = np.flatnonzero(np.diff(asked, prepend=-1))
        anchors, relations = np.divmod(asked[starts], self._directed)
        return Queries(anchors, relations, starts, np.diff(starts, append=len(asked)), answers)


def answers_per_query(triples: Ids, stats: GraphStats) -> NDArray[np.float64]:
    """[2, R]: each relation's mean tails per head, and heads per tail. 0 where it has no facts."""
    queries = AnswerIndex(triples, stats).queries()
    asked = np.bincount(queries.relations, minlength=2 * stats.relations)
    answered = np.bincount(queries.relations, queries.counts, minlength=2 * stats.relations)
    return (answered / np.maximum(asked, 1)).reshape(2, -1)
