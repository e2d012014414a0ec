"""What entities' types, short categories and numbers say about a candidate.

Everything is counted in the graph at hand, so no feature depends on what a value is called.
"""

from collections.abc import Hashable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kgmodels.evidence.adjacency import Adjacency
from kgmodels.graph import Graph, Vocabulary
from kgmodels.graph.relation_types import RelationTypes
from kgmodels.queries import Ids, both_directions

Columns = list[NDArray[np.floating]]
"""Each is [queries, width]."""

TYPES, CATEGORY, NUMBER = "types", "category", "number"
_MOST_OF_A_KIND = 6
_FEWEST_VALUES, _LEAST_SHARE = 10, 0.02
_MOST_CATEGORIES, _LONGEST_CATEGORY, _HOLDERS_PER_CATEGORY = 1000, 80, 4
# A count of none is taken for this much.
_UNSEEN = 0.1


class Feature(Protocol):
    def __call__(self, anchors: Ids, relations: Ids, ids: Ids) -> Columns: ...


def feature_names(entities: Vocabulary) -> list[str]:
    """`types`, then `category:NAME` and `number:NAME` for the commonest such attributes."""
    found: dict[str, dict[str, int]] = {CATEGORY: {}, NUMBER: {}}
    for name, column in entities.attributes.items():
        values = [value for value in column if value is not None]
        distinct = set(values)
        if len(distinct) < 2 or len(values) < max(_FEWEST_VALUES, _LEAST_SHARE * len(column)):
            continue
        if not isinstance(values[0], str):
            found[NUMBER][name] = len(values)
        elif len(distinct) <= min(_MOST_CATEGORIES, len(values) / _HOLDERS_PER_CATEGORY) and all(
            len(str(value)) <= _LONGEST_CATEGORY for value in distinct
        ):
            found[CATEGORY][name] = len(values)
    return [TYPES] * bool(entities.type_index) + [
        f"{kind}:{name}"
        for kind, counts in found.items()
        for name in sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_OF_A_KIND]
    ]


def features_named(
    names: Sequence[str], graph: Graph, adjacency: Adjacency, types: RelationTypes
) -> list[Feature]:
    """An attribute that this graph lacks is missing for every entity."""
    facts = both_directions(graph.train, len(graph.relations))
    features: list[Feature] = []
    for kind, _, attribute in (name.partition(":") for name in names):
        values = graph.entities.attributes.get(attribute, [None] * len(graph.entities))
        if kind == TYPES:
            features += [Category(types.combination_of, facts, adjacency), TypeRates(types)]
        elif kind == CATEGORY:
            features.append(Category(_codes(values), facts, adjacency))
        else:
            numbers = np.array([None if isinstance(v, str) else v for v in values], np.float64)
            features.append(Number(numbers, facts, adjacency.relations))
    return features


def _codes(values: Sequence[Hashable]) -> Ids:
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


class _Counts:
    def __init__(self, keys: Ids) -> None:
        self._keys, self._counts = np.unique(np.append(keys, -1), return_counts=True)

    def __getitem__(self, keys: Ids) -> Ids:
        places = self._keys.searchsorted(keys, "right") - 1
        return np.where(self._keys[places] == keys, self._counts[places], 0)


class Category:
    """Entities fall into classes, and having no value is one of them."""

    def __init__(self, codes: Ids, facts: tuple[Ids, Ids, Ids], adjacency: Adjacency) -> None:
        anchors, relations, answers = facts
        self._codes, self._sizes, self._adjacency = codes, np.bincount(codes), adjacency
        self._facts = np.bincount(relations, minlength=adjacency.relations)
        asked = self._keys(relations, anchors)
        self._asked, self._answers = _Counts(asked), _Counts(self._keys(relations, answers))
        self._pairs = _Counts(self._keys(asked, answers))

    def _keys(self, groups: Ids, entities: Ids) -> Ids:
        return groups * len(self._sizes) + self._codes[entities]

    def __call__(self, anchors: Ids, relations: Ids, ids: Ids) -> Columns:
        """How many times likelier than chance the candidate's class is as an answer: to this
        relation, then from the anchor's class, then from the anchor. And if the class is one."""
        counts, known = self._adjacency.answers(anchors, relations)
        rows = np.arange(len(anchors))
        of_anchor = _Counts(self._keys(np.repeat(rows, counts), known))
        asked = self._keys(relations, anchors)[:, None]
        levels = [
            (self._answers[self._keys(relations[:, None], ids)], self._facts[relations, None]),
            (self._pairs[self._keys(asked, ids)], self._asked[asked]),
            (of_anchor[self._keys(rows[:, None], ids)], counts[:, None]),
        ]
        # Each level is smoothed toward the one before it.
        shares = [self._sizes[self._codes[ids]] / len(self._codes)]
        for hits, total in levels:
            shares.append((hits + 2 * shares[-1]) / (total + 2))
        lifts = np.diff(np.log(shares), axis=0).clip(-5, 5)
        return [*lifts, (self._codes[ids] == self._codes[anchors, None]).astype(np.float32)]


class TypeRates:
    """By single types, which still tell something where most combinations are rare."""

    def __init__(self, types: RelationTypes) -> None:
        self._types = types
        self._sizes = np.bincount(types.combination_of) @ types.has

    def __call__(self, anchors: Ids, relations: Ids, ids: Ids) -> Columns:
        types, (distinct, rows) = self._types, np.unique(relations, return_inverse=True)
        answers = types.answers[distinct]
        expected = np.outer(answers.sum(1), self._sizes) / len(types.combination_of)
        lifts = np.log(((answers @ types.has).toarray() + _UNSEEN) / (expected + _UNSEEN))
        cells = types.combination_of[ids], rows[:, None]
        return [
            (own @ lifts.T)[cells] / own.sum(1).clip(1)[cells[0]]
            for own in (types.has, types.specific)
        ]


class Number:
    def __init__(
        self, values: NDArray[np.float64], facts: tuple[Ids, Ids, Ids], directed: int
    ) -> None:
        anchors, relations, answers = facts
        self._values = np.where(np.isfinite(values), values, np.nan)
        ordered = np.sort(values[np.isfinite(values)])
        places = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
        # As quantiles from -1 to 1, years and populations have the same scale.
        self._quantiles = np.where(np.isfinite(values), places / max(1, len(ordered)) - 1, np.nan)
        self._usual = [
            _moments(relations, numbers, directed) for numbers in self._compared(anchors, answers)
        ]

    def _compared(self, anchors: Ids, answers: Ids) -> Columns:
        return [self._quantiles[answers], self._values[answers] - self._values[anchors]]

    def __call__(self, anchors: Ids, relations: Ids, ids: Ids) -> Columns:
        """The candidate's value, how it differs from the anchor's, and how unusual each of these is
        for the relation."""
        own, difference = self._compared(anchors[:, None], ids)
        gap = own - self._quantiles[anchors, None]
        unusual = [
            np.log1p(abs(numbers - means[relations, None]) / spreads[relations, None]).clip(max=5)
            for numbers, (means, spreads) in zip((own, difference), self._usual, strict=True)
        ]
        return [np.nan_to_num(column) for column in (own, gap, abs(gap), *unusual)] + [
            np.isnan(gap).astype(np.float32)
        ]


def _moments(groups: Ids, values: NDArray[np.floating], count: int) -> Columns:
    """Each group's mean and mean deviation, without NaN."""
    groups, values = groups[~np.isnan(values)], values[~np.isnan(values)]
    sizes = np.bincount(groups, minlength=count).clip(1)
    means = np.bincount(groups, values, count) / sizes
    return [means, np.bincount(groups, abs(values - means[groups]), count) / sizes + 1e-9]
