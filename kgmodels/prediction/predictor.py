"""The best answers to questions, by name, with the facts already known marked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.errors import QueryError
from kgmodels.evaluation.ranks import block_queries
from kgmodels.graph import SPLITS, Graph, Split, Vocabulary
from kgmodels.prediction.candidates import CandidateIndex, Candidates, listed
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


class Predictor:
    def __init__(self, graph: Graph, ranker: Ranker) -> None:
        self.graph, self.ranker = graph, ranker
        self.known = {split: AnswerIndex(graph.triples(split), graph.stats) for split in SPLITS}
        self.candidates = CandidateIndex(graph)

    def predict(
        self, queries: Iterable[Query], k: int, novel: bool, candidates: Candidates
    ) -> list[list[Prediction]]:
        entities, relations = self.graph.entities, self.graph.relations
        for_entities, for_relations = self._resolve(list(queries))
        answers = {}
        only = cache(lambda names, kind: listed(candidates, names, kind))
        for place, (head, tail) in for_relations.items():
            scores, known = self._relations(head, tail)
            left_out = list(known) if novel else []
            answers[place] = _best(
                scores, k, relations, known, left_out, only(relations, "relation")
            )
        rows = self._entities(np.array(list(for_entities.values()), np.int64).reshape(-1, 2))
        for (place, (_, relation)), (scores, known) in zip(for_entities.items(), rows, strict=True):
            among = only(entities, "entity")
            if among is None and candidates == "seen":
                among = self.candidates.seen(relation)
            answers[place] = _best(scores, k, entities, known, list(known) if novel else [], among)
        return [answers[place] for place in range(len(answers))]

    def nearest(self, entity: str, k: int) -> list[Prediction]:
        index = self.graph.entities.index(entity)
        vectors = self.ranker.entity_vectors()
        lengths = torch.linalg.vector_norm(vectors, dim=1).clamp(min=1e-12)
        cosines = vectors @ functional.normalize(vectors[index], dim=0) / lengths
        return _best(cosines, k, self.graph.entities, known={}, left_out=[index])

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


def _best(
    scores: Tensor,
    k: int,
    names: Vocabulary,
    known: dict[int, Split],
    left_out: list[int],
    among: Ids | None = None,
) -> list[Prediction]:
    if k < 1:
        raise QueryError(f"k must be at least 1, not {k}.")
    if left_out:
        scores[left_out] = -torch.inf
    if among is not None:
        scores = scores[torch.from_numpy(among).to(scores.device)]
    values, places = scores.topk(min(k, len(scores)))
    indices = places.tolist() if among is None else among[places.cpu().numpy()].tolist()
    return [
        Prediction(names.ids[index], names.labels[index], score, known.get(index))
        for index, score in zip(indices, values.tolist(), strict=True)
        if score > -torch.inf
    ]
