"""The best answers to one question, by name, with the facts already known marked."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.errors import QueryError
from kgmodels.graph import SPLITS, Graph, Split, Vocabulary
from kgmodels.prediction.rankers import Ranker
from kgmodels.queries import AnswerIndex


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
        self._graph, self._ranker = graph, ranker
        self._known = {split: AnswerIndex(graph.triples(split), graph.stats) for split in SPLITS}

    def predict(
        self, head: str | None, relation: str | None, tail: str | None, k: int, novel: bool
    ) -> list[Prediction]:
        entities, relations = self._graph.entities, self._graph.relations
        if head is not None and relation is not None and tail is None:
            found = self._entities(entities.index(head), relations.index(relation, "relation"))
        elif head is None and relation is not None and tail is not None:
            anchor = entities.index(tail)
            found = self._entities(anchor, relations.index(relation, "relation") + len(relations))
        elif head is not None and relation is None and tail is not None:
            found = self._relations(entities.index(head), entities.index(tail))
        else:
            raise QueryError("Give exactly two of head, relation and tail.")
        scores, known = found
        names = relations if relation is None else entities
        return _best(scores, k, names, known, left_out=list(known) if novel else [])

    def nearest(self, entity: str, k: int) -> list[Prediction]:
        index = self._graph.entities.index(entity)
        vectors = self._ranker.entity_vectors()
        lengths = torch.linalg.vector_norm(vectors, dim=1).clamp(min=1e-12)
        cosines = vectors @ functional.normalize(vectors[index], dim=0) / lengths
        return _best(cosines, k, self._graph.entities, known={}, left_out=[index])

    def _entities(self, anchor: int, relation: int) -> tuple[Tensor, dict[int, Split]]:
        query = np.array([[anchor], [relation]])
        known = {
            answer: split
            for split, index in self._known.items()
            for answer in index.answers(*query)[1].tolist()
        }
        return self._ranker.scores(*torch.from_numpy(query).to(self._ranker.device))[0], known

    def _relations(self, head: int, tail: int) -> tuple[Tensor, dict[int, Split]]:
        every = np.arange(len(self._graph.relations))
        facts = np.full_like(every, head), every, np.full_like(every, tail)
        known = {
            relation: split
            for split, index in self._known.items()
            for relation in every[index.contains(*facts)].tolist()
        }
        return self._ranker.relation_scores(head, tail), known


def _best(
    scores: Tensor, k: int, names: Vocabulary, known: dict[int, Split], left_out: list[int]
) -> list[Prediction]:
    if k < 1:
        raise QueryError(f"k must be at least 1, not {k}.")
    if left_out:
        scores[left_out] = -torch.inf
    values, indices = scores.topk(min(k, len(scores) - len(left_out)))
    return [
        Prediction(names.ids[index], names.labels[index], score, known.get(index))
        for index, score in zip(indices.tolist(), values.tolist(), strict=True)
    ]
