"""Relations that echo each other: symmetric, inverse and near-duplicate ones.

If most pairs of entities that `premise` links are also linked by `conclusion`, a triple of the
first gives its echo in the second away. The split keeps such triples together, and the audit
counts those that a given split has parted.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph.graph import Triples
from kgmodels.graph.keys import Keys, among

Rows = NDArray[np.int64]

MOST_PER_PAIR = 256
"""Triples of one pair of entities are compared with this many others, to bound the work."""


@dataclass(frozen=True)
class Rules:
    """premise(a, b) ⇒ conclusion(b, a) if reversed, else conclusion(a, b). One entry per rule."""

    codes: Keys
    premise: Rows
    conclusion: Rows
    reversed: NDArray[np.bool_]
    support: Rows
    confidence: NDArray[np.float64]


class Echoes:
    def __init__(self, triples: Triples) -> None:
        self._heads, self._relations, tails = np.ascontiguousarray(triples.T)
        self._width = int(self._relations.max(initial=0)) + 1
        low, high = np.minimum(self._heads, tails), np.maximum(self._heads, tails)
        self._pairs: Keys = low * (int(high.max(initial=0)) + 1) + high
        self._order = np.argsort(self._pairs)
        self.rules = self._count_rules()

    def matches(self, chosen: NDArray[np.bool_]) -> Iterator[tuple[Rows, Rows]]:
        """Batches of the rows of premises and of their conclusions, under the chosen rules."""
        codes = self.rules.codes[chosen]
        for premises, conclusions in self._meetings() if len(codes) else ():
            follows = among(self._codes(premises, conclusions), codes)
            yield premises[follows], conclusions[follows]

    def rule_of(self, premises: Rows, conclusions: Rows) -> Rows:
        return self.rules.codes.searchsorted(self._codes(premises, conclusions))

    def _meetings(self) -> Iterator[tuple[Rows, Rows]]:
        """Every two triples over the same two entities, both ways round."""
        pairs = self._pairs[self._order]
        starts = np.arange(len(pairs))
        for gap in range(1, MOST_PER_PAIR):
            starts = starts[starts + gap < len(pairs)]
            starts = starts[pairs[starts] == pairs[starts + gap]]
            if not len(starts):
                return
            first, second = self._order[starts], self._order[starts + gap]
            yield np.concatenate([first, second]), np.concatenate([second, first])

    def _codes(self, premises: Rows, conclusions: Rows) -> Keys:
        relations = self._relations[premises] * self._width + self._relations[conclusions]
        codes: Keys = 2 * relations + (self._heads[premises] != self._heads[conclusions])
        return codes

    def _count_rules(self) -> Rules:
        found, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for meeting in self._meetings():
            codes, times = np.unique(self._codes(*meeting), return_counts=True)
            found.append(codes)
            counts.append(times)
        codes, inverse = np.unique(np.concatenate(found), return_inverse=True)
        support = np.bincount(inverse, np.concatenate(counts)).astype(np.int64)
        premise, conclusion = np.divmod(codes // 2, self._width)
        confidence = support / np.bincount(self._relations)[premise]
        return Rules(codes, premise, conclusion, codes % 2 == 1, support, confidence)
