"""Facts' weights and dates. They are found by a fact's names, never by its row, so they stay right
when a graph's triples are moved between splits, shuffled or renumbered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph.vocabulary import Vocabulary

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class FactValues:
    """A number for each of some triples, which are numbered by these two vocabularies."""

    entities: Vocabulary
    relations: Vocabulary
    triples: NDArray[np.int64]
    values: Values

    def of(self, triples: NDArray[np.int64], entities: Vocabulary, relations: Vocabulary) -> Values:
        """For triples in any graph's numbering. NaN where there is none."""
        ends = _renumbered(triples[:, ::2], entities, self.entities)
        middles = _renumbered(triples[:, 1], relations, self.relations)
        keys, values = self._sorted
        wanted = self._keys(ends[:, 0], middles, ends[:, 1])
        places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
        is_found = (keys[places] == wanted) & (middles >= 0) & (ends >= 0).all(1)
        return np.where(is_found, values[places], np.nan)

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.int64], Values]:
        keys = self._keys(*self.triples.T)
        order = keys.argsort(kind="stable")
        return keys[order], self.values[order]

    def _keys(self, *columns: NDArray[np.int64]) -> NDArray[np.int64]:
        heads, relations, tails = columns
        return (heads * len(self.relations) + relations) * len(self.entities) + tails


def fact_values(
    entities: Vocabulary, relations: Vocabulary, triples: NDArray[np.int64], values: Values
) -> FactValues | None:
    """Of the distinct triples whose value is not NaN, or None if no triple has one."""
    has = ~np.isnan(values)
    return FactValues(entities, relations, triples[has], values[has]) if has.any() else None


def _renumbered(numbers: NDArray[np.int64], old: Vocabulary, new: Vocabulary) -> NDArray[np.int64]:
    return numbers if old is new else new.positions(old.ids)[numbers]
