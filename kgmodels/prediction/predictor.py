"""The best answers to questions, by name, with the facts already known marked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.errors import QueryError
from kgmodels.evaluation.ranks import block_queries
from kgmodels.graph import SPLITS, Graph, Split, Vocabulary
from kgmodels.prediction.candidates import CandidateIndex, Candidates, listed
from kgmodels.prediction.explanations import Path
from kgmodels.prediction.rankers import Ranker
from kgmodels.queries import AnswerIndex, Ids

Query = Sequence[str | None] | Mapping[str, str | None]
"""`(head, relation, tail)` with None for the part to predict, or a mapping with two of them."""

ROLES = ("head", "relation", "tail")


@dataclass(frozen=True, slots=True)
class Prediction:
    entity: str
    """The answer's id; a relation's id when relations were asked for."""
    label: str
    score: float
    known: Split | None
    """The split that holds this fact, if any."""
    confidence: float | None = None
    """From `evidence` runs, for new facts: the calibrated chance of being a held-out fact."""
    paths: list[Path] | None = None
    """With `explain`: the strongest paths in train that support this answer."""
    note: str | None = None
    """With `explain`: why there are no paths."""


class Predictor:
    def __init__(self, graph: Graph, ranker: Ranker) -> None:
        self.graph, self.ranker = graph, ranker
        self.known = {split: AnswerIndex(graph.triples(split), graph.stats) for split in SPLITS}
        self.candidates = CandidateIndex(graph)

    def predict(
        self,
        queries: Iterable[Query],
        k: int,
        novel: bool,
        candidates: Candidates,
        explain: bool = False,
    ) -> list[list[Prediction]]:
        entities, relations = self.graph.entities, self.graph.relations
        for_entities, for_relations = self._resolve(list(queries))
        answers = {}
        only = cache(lambda names, kind: listed(candidates, names, kind))
        for place, (head, tail) in for_relations.items():
            scores, known = self._relations(head, tail)
            left_out = list(known) if novel else []
            best = _best(scores, k, left_out, only(relations, "relation"))
            note = "Only heads and tails are explained, not relations." if explain else None
            answers[place] = _named(best, relations, known, note)
        rows = self._entities(np.array(list(for_entities.values()), np.int64).reshape(-1, 2))
        for (place, (anchor, relation)), (scores, known) in zip(
            for_entities.items(), rows, strict=True
        ):
            among = only(entities, "entity")
            if among is None and candidates == "seen":
                among = self.candidates.seen(relation)
            best = _best(scores, k, list(known) if novel else [], among)
            answers[place] = self._with_evidence(anchor, relation, best, known, explain)
        return [answers[place] for place in range(len(answers))]

    def nearest(self, entity: str, k: int) -> list[Prediction]:
        index = self.graph.entities.index(entity)
        vectors = self.ranker.entity_vectors()
        lengths = torch.linalg.vector_norm(vectors, dim=1).clamp(min=1e-12)
        cosines = vectors @ functional.normalize(vectors[index], dim=0) / lengths
        return _named(_best(cosines, k, left_out=[index]), self.graph.entities, known={})

    def _with_evidence(
        self,
        anchor: int,
        relation: int,
        best: dict[int, float],
        known: dict[int, Split],
        explain: bool,
    ) -> list[Prediction]:
        found = _named(best, self.graph.entities, known)
        if confidences := self.ranker.confidences(anchor, relation, list(best.values())):
            found = [
                answer if answer.known else replace(answer, confidence=confidence)
                for answer, confidence in zip(found, confidences, strict=True)
            ]
        if not explain:
            return found
        paths = self.ranker.paths(anchor, relation, list(best))
        if paths is None:
            note = "Only runs of the evidence model explain their answers."
            return [replace(answer, note=note) for answer in found]
        return [
            replace(
                answer,
                paths=[path.named(self.graph) for path in support],
                note=None if support else "No path in train supports this answer.",
            )
            for answer, support in zip(found, paths, strict=True)
        ]

    def _resolve(
        self, queries: list[Query]
    ) -> tuple[dict[int, tuple[int, int]], dict[int, tuple[int, int]]]:
        """By place in the batch: (anchor, directed relation) pairs, and (head, tail) pairs."""
        entities, relations = self.graph.entities, self.graph.relations
        for_entities, for_relations = {}, {}
        for place, query in enumerate(queries):
            with blaming("Query", place, len(queries)):
                match [query.get(role) for role in ROLES] if isinstance(query, Mapping) else query:
                    case [str(head), str(relation), None]:
                        anchor = entities.index(head)
                        for_entities[place] = anchor, relations.index(relation, "relation")
                    case [None, str(relation), str(tail)]:
                        anchor, forward = (
                            entities.index(tail),
                            relations.index(relation, "relation"),
                        )
                        for_entities[place] = anchor, forward + len(relations)
                    case [str(head), None, str(tail)]:
                        for_relations[place] = entities.index(head), entities.index(tail)
                    case _:
                        raise QueryError("Give exactly two of head, relation and tail, as text.")
        return for_entities, for_relations

    def _entities(self, queries: Ids) -> Iterator[tuple[Tensor, dict[int, Split]]]:
        size = block_queries(len(self.graph.entities), self.ranker.device)
        for start in range(0, len(queries), size):
            block = queries[start : start + size].T.copy()
            known: list[dict[int, Split]] = [{} for _ in block[0]]
            for split, index in self.known.items():
                counts, answers = index.answers(*block)
                rows = np.repeat(np.arange(len(known)), counts)
                for row, answer in zip(rows.tolist(), answers.tolist(), strict=True):
                    known[row][answer] = split
            scores = self.ranker.scores(*torch.from_numpy(block).to(self.ranker.device))
            yield from zip(scores, known, strict=True)

    def _relations(self, head: int, tail: int) -> tuple[Tensor, dict[int, Split]]:
        every = np.arange(len(self.graph.relations))
        facts = np.full_like(every, head), every, np.full_like(every, tail)
        known = {
            relation: split
            for split, index in self.known.items()
            for relation in every[index.contains(*facts)].tolist()
        }
        return self.ranker.relation_scores(head, tail), known


@contextmanager
def blaming(noun: str, place: int, total: int) -> Iterator[None]:
    """Say which item of a batch a fault is in."""
    try:
        yield
    except QueryError as error:
        if total > 1:
            error.args = (f"{noun} {place + 1} of {total}: {error}",)
        raise


def _named(
    best: dict[int, float], names: Vocabulary, known: dict[int, Split], note: str | None = None
) -> list[Prediction]:
    return [
        Prediction(names.ids[index], names.labels[index], score, known.get(index), note=note)
        for index, score in best.items()
    ]


def _best(
    scores: Tensor, k: int, left_out: list[int], among: Ids | None = None
) -> dict[int, float]:
    """The k highest scores by index, best first."""
    if k < 1:
        raise QueryError(f"k must be at least 1, not {k}.")
    if left_out:
        scores[left_out] = -torch.inf
    if among is not None:
        scores = scores[torch.from_numpy(among).to(scores.device)]
    values, places = scores.topk(min(k, len(scores)))
    indices = places.tolist() if among is None else among[places.cpu().numpy()].tolist()
    pairs = zip(indices, values.tolist(), strict=True)
    return {index: score for index, score in pairs if score > -torch.inf}
