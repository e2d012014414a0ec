"""Redundant relations: symmetric, inverse and near-duplicate ones.

If most pairs of entities that `premise` links are also linked by `conclusion`, a triple of the
first implies one of the second. The split keeps such triples together, and the audit counts those
that a given split has parted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph.graph import Triples
from kgmodels.graph.grouping import Rows, runs_of
from kgmodels.graph.keys import Keys

MOST_PER_PAIR = 256
"""Triples of one pair of entities are compared with this many others, to bound the work."""

_OVERLAPS_AT_ONCE = 2**19
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Rules:
    """premise(a, b) ⇒ conclusion(b, a) if reversed, else conclusion(a, b). One entry per rule."""

    codes: Keys
    premise: Rows
    conclusion: Rows
    reversed: NDArray[np.bool_]
    support: Rows
    confidence: NDArray[np.float64]


class Redundancy:
    """Keeps only the triples that share their pair of entities, with each pair's side by side."""

    def __init__(self, triples: Triples) -> None:
        self._sizes = np.bincount(triples[:, 1], minlength=1)
        rows, begins = runs_of(_pairs(triples).view(np.uint64) * _HASH_MULTIPLIER)
        shares = ~(begins & np.append(begins[1:], True))
        self._rows, self._continues = rows[shares], np.append(~begins[shares], False)
        kept = triples.take(self._rows, 0)
        self._pairs, self._relations = _pairs(kept), kept[:, 1].copy()
        self._rises = kept[:, 0] < kept[:, 2]
        self.rules = self._count_rules()

    def matches(self, chosen: NDArray[np.bool_]) -> Iterator[tuple[Rows, Rows, Rows]]:
        """Batches of the rows of premises and of their conclusions, and the chosen rule of each."""
        codes = self.rules.codes[chosen]
        for premises, conclusions in self._overlaps() if len(codes) else ():
            met = self._codes(premises, conclusions)
            follows = np.isin(met, codes)
            rules = self.rules.codes.searchsorted(met[follows])
            yield self._rows[premises[follows]], self._rows[conclusions[follows]], rules

    def _overlaps(self) -> Iterator[tuple[Rows, Rows]]:
        """Every two triples over the same two entities, both ways round."""
        starts = np.arange(len(self._rows))
        for gap in range(1, MOST_PER_PAIR):
            starts = starts[self._continues[starts + gap]]
            if not len(starts):
                return
            first = starts[self._pairs[starts] == self._pairs[starts + gap]]
            for start in range(0, len(first), _OVERLAPS_AT_ONCE):
                some = first[start : start + _OVERLAPS_AT_ONCE]
                yield np.concatenate([some, some + gap]), np.concatenate([some + gap, some])

    def _codes(self, premises: Rows, conclusions: Rows) -> Keys:
        relations = self._relations[premises] * len(self._sizes) + self._relations[conclusions]
        codes: Keys = 2 * relations + (self._rises[premises] != self._rises[conclusions])
        return codes

    def _count_rules(self) -> Rules:
        found, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for overlap in self._overlaps():
            codes, times = np.unique(self._codes(*overlap), return_counts=True)
            found.append(codes)
            counts.append(times)
        codes, inverse = np.unique(np.concatenate(found), return_inverse=True)
        support = np.bincount(inverse, np.concatenate(counts)).astype(np.int64)
        premise, conclusion = np.divmod(codes // 2, len(self._sizes))
        confidence = support / self._sizes[premise]
        return Rules(codes, premise, conclusion, codes % 2 == 1, support, confidence)


def _pairs(triples: Triples) -> Keys:
    pairs: Keys = np.minimum(triples[:, 0], triples[:, 2])
    pairs <<= 32
    pairs |= np.maximum(triples[:, 0], triples[:, 2])
    return pairs
