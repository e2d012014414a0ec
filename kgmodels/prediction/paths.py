"""The paths behind any triple, for any model.

A model that has rules gives its own. Otherwise paths of up to three steps are found from both ends,
and their rules are counted on the spot, on a sample.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from kgmodels.explanations import FoundPath, FoundRule, Path, path_weights, varied
from kgmodels.queries import AnswerIndex, Ids, expand_ranges
from kgmodels.ranker import Explains, Ranker

_MOST_SECOND_STEPS = 20_000
_MOST_RULES_PER_LENGTH = 4
_MOST_COUNTED = 4096
# Added to a rule's paths, so that two out of two does not look certain.
_SMOOTHING = 5


class PathFinder:
    def __init__(self, ranker: Ranker) -> None:
        self._ranker, self._graph = ranker, ranker.graph
        self._rule = lru_cache(2**14)(self._count)
        self._holders = lru_cache(64)(self._with_relation)

    def paths(self, anchor: int, relation: int, answers: list[int]) -> list[list[Path]]:
        """For each of these distinct answers, the paths that say most."""
        ranker = self._ranker
        own: list[list[FoundPath]] = [[] for _ in answers]
        if isinstance(ranker, Explains):
            own = ranker.paths(anchor, relation, answers)
        return [
            [path.named(self._graph) for path in found or self._between(anchor, relation, answer)]
            for answer, found in zip(answers, own, strict=True)
        ]

    @cached_property
    def _index(self) -> AnswerIndex:
        return AnswerIndex(self._graph.train, self._graph.stats)

    @cached_property
    def degrees(self) -> Ids:
        return np.bincount(self._graph.train[:, ::2].ravel(), minlength=len(self._graph.entities))

    def _between(self, anchor: int, relation: int, answer: int) -> list[FoundPath]:
        found, degrees = [], []
        for entities, bodies in self._walks(anchor, answer):
            through = self.degrees[entities[:, 1:-1]].prod(1, dtype=np.float64)
            order = np.argsort(through, kind="stable")
            distinct = np.sort(np.unique(bodies[order], axis=0, return_index=True)[1])
            for row in order[distinct[:_MOST_RULES_PER_LENGTH]]:
                body = tuple(bodies[row].tolist())
                if body != (relation,) and (rule := self._rule(body, relation)).holds > 1:
                    found.append(FoundPath(entities[row].tolist(), rule))
                    degrees.append(through[row])
        weights = path_weights(np.array([p.rule.confidence for p in found]), np.array(degrees))
        return varied(found[place] for place in np.argsort(-weights, kind="stable"))

    def _walks(self, start: int, end: int) -> Iterator[tuple[Ids, Ids]]:
        """The entities and relations of the simple paths of one, two and three steps."""
        _, back, last = self._index.edges(np.array([end]))
        by_entity, directed = np.argsort(last), 2 * len(self._graph.relations)
        last, closing = last[by_entity], (back[by_entity] + directed // 2) % directed
        entities, bodies = np.array([[start]]), np.zeros((1, 0), np.int64)
        for length in (1, 2, 3):
            first, after = (last.searchsorted(entities[:, -1], side) for side in ("left", "right"))
            rows = np.repeat(np.arange(len(entities)), after - first)
            yield (
                np.column_stack([entities[rows], np.full(len(rows), end)]),
                np.column_stack([bodies[rows], closing[expand_ranges(first, after - first)]]),
            )
            if length == 3:
                return
            sizes = self.degrees[entities[:, -1]]
            kept = np.argsort(sizes, kind="stable")
            kept = kept[(sizes[kept].cumsum() <= _MOST_SECOND_STEPS) | (length == 1)]
            rows, relations, reached = self._index.edges(entities[kept, -1])
            is_new = (entities[kept[rows]] != reached[:, None]).all(1) & (reached != end)
            entities = np.column_stack([entities[kept[rows]], reached])[is_new]
            bodies = np.column_stack([bodies[kept[rows]], relations])[is_new]

    def _with_relation(self, relation: int) -> Ids:
        side, forward = divmod(relation, len(self._graph.relations))
        train = self._graph.train
        return np.unique(train[train[:, 1] == forward, 2 * side])

    def _count(self, body: tuple[int, ...], relation: int) -> FoundRule:
        index, random = self._index, np.random.default_rng(0)
        paths = self._holders(relation)[:, None]
        for step in body:
            ends, steps = paths[:, -1], np.full(len(paths), step)
            counts = index.counts(ends, steps)
            total = int(counts.sum())
            chosen = np.sort(random.choice(total, min(total, _MOST_COUNTED), replace=False))
            rows = counts.cumsum().searchsorted(chosen, "right")
            offsets = chosen - (counts.cumsum() - counts)[rows]
            reached = index.answers_at(index.positions(ends, steps, 0)[rows] + offsets)
            paths = np.column_stack([paths[rows], reached])
            paths = paths[(paths[:, :-1] != reached[:, None]).all(1)]
        holds = int(index.contains(paths[:, 0], np.full(len(paths), relation), paths[:, -1]).sum())
        return FoundRule(list(body), relation, holds, len(paths), holds / (len(paths) + _SMOOTHING))
