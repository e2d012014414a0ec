"""The types that each side of a relation takes, as a graph's facts show them."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kgmodels.graph.graph import Graph

FITS, RELATED, UNRELATED = range(3)
"""An entity's mismatch with one side of a relation.

Graphs often list general types beside specific ones, as in {NamedThing, Gene}, and sharing only
`NamedThing` does not make a disease a gene. So an entity fits if it shares a type with an answer,
and that type is among the most specific of either. It is `RELATED` if it shares only general ones.
Nothing speaks against an entity that has no type, or on a side that has no typed answer.
"""


class RelationTypes:
    """Relations are directed: of R, r takes tails and r + R heads."""

    def __init__(self, graph: Graph) -> None:
        types, relations = graph.entities.type_index, len(graph.relations)
        self.combination_of = types.combination_of
        numbers = {name: number for number, name in enumerate(types.counts)}
        cells = [
            (row, numbers[name])
            for row, combination in enumerate(types.combinations)
            for name in set(combination)
        ]
        shape = len(types.combinations), len(numbers)
        rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
        self.has = _counted(rows, columns, shape)
        """[combinations, types]"""
        self.specific = _most_specific(self.has)
        heads, middles, tails = graph.train.T
        self.answers = _counted(
            np.concatenate([middles, middles + relations]),
            self.combination_of[np.concatenate([tails, heads])],
            (2 * relations, shape[0]),
        )
        """[directed relations, combinations]: how many facts have such an answer."""
        self._taken, self._specific_taken = self.answers @ self.has, self.answers @ self.specific
        self._is_typed = np.diff(self.has.indptr) > 0
        self._mismatches: dict[int, NDArray[np.int8]] = {}

    def mismatches(self, relations: NDArray[np.int64]) -> NDArray[np.int8]:
        """[relations, entities]"""
        distinct, rows = np.unique(relations, return_inverse=True)
        by_combination = np.stack([self._of(relation) for relation in distinct.tolist()])
        found: NDArray[np.int8] = by_combination.take(self.combination_of, 1)[rows]
        return found

    def fitting(self, relation: int) -> NDArray[np.bool_]:
        """For each entity, whether it is of the right type."""
        fits: NDArray[np.bool_] = (self._of(relation) == FITS)[self.combination_of]
        return fits

    def _of(self, relation: int) -> NDArray[np.int8]:
        if relation not in self._mismatches:
            taken, specific = (
                table[[relation]].toarray()[0] for table in (self._taken, self._specific_taken)
            )
            fits = (self.specific @ taken + self.has @ specific > 0) | ~self._is_typed
            levels = np.select([fits, self.has @ taken > 0], [FITS, RELATED], UNRELATED)
            self._mismatches[relation] = (levels * taken.any()).astype(np.int8)
        return self._mismatches[relation]


def _counted(
    rows: NDArray[np.int64], columns: NDArray[np.int64], shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _most_specific(has: sparse.csr_array) -> sparse.csr_array:
    """Without the types that a narrower one of the same combination always comes with."""
    together = (has.T @ has).tocoo()
    sizes, narrow, wide = together.diagonal(), together.row, together.col
    implies = (together.data == sizes[narrow]) & (sizes[wide] > sizes[narrow])
    implied = has @ _counted(narrow[implies], wide[implies], together.shape)
    return has - has.multiply(implied > 0)
