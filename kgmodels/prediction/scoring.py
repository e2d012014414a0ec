"""How plausible given triples are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.graph import Graph, Split, Triples
from kgmodels.kernels.counting import count_lead
from kgmodels.prediction.predictor import Predictor
from kgmodels.prediction.questions import blaming


@dataclass(frozen=True, slots=True)
class ScoredTriple:
    head: str
    relation: str
    tail: str
    score: float
    """The tail's score, as `predict` gives it for this head and relation."""
    rank: float
    """The tail's place among all entities."""
    known: Split | None
    confidence: float | None = None
    """The chance that it is one of the graph's missing facts, or 1 if the model answers from it.
    0 if it was rejected."""


def score_triples(predictor: Predictor, named: Iterable[Sequence[str]]) -> list[ScoredTriple]:
    graph, ranker = predictor.graph, predictor.ranker
    triples = resolve_triples(graph, list(named))
    queries, rows = np.unique(triples[:, :2], axis=0, return_inverse=True)
    scores, ranks = np.empty((2, len(triples)), np.float32)
    size = ranker.block_size
    for start in range(0, len(queries), size):
        asked = np.flatnonzero((rows >= start) & (rows < start + size))
        everything = predictor.scores(*queries[start : start + size].T.copy())
        block_rows, tails = map(ranker.on_device, (rows[asked] - start, triples[asked, 2]))
        targets = everything[block_rows, tails]
        scores[asked] = targets.cpu().numpy()
        ranks[asked] = (
            len(graph.entities) + 1 + count_lead(everything, block_rows, targets).cpu()
        ) / 2

    entities, relations = graph.entities.ids, graph.relations.ids
    known = predictor.known.splits(*triples.T)
    chances = predictor.judge.chances(triples).tolist() if predictor.judge else [None] * len(known)
    chances = [1.0 if s in predictor.served else c for s, c in zip(known, chances, strict=True)]
    for row in np.flatnonzero(predictor.known.are_rejected(*triples.T)):
        chances[row] = 0.0
    results = zip(triples.tolist(), scores.tolist(), ranks.tolist(), known, chances, strict=True)
    return [
        ScoredTriple(entities[head], relations[relation], entities[tail], score, rank, split, p)
        for (head, relation, tail), score, rank, split, p in results
    ]


def resolve_triples(graph: Graph, named: list[Sequence[str]]) -> Triples:
    triples = np.empty((len(named), 3), np.int64)
    for place, triple in enumerate(named):
        with blaming("Triple", place, len(named)):
            if isinstance(triple, str) or len(triple) != 3:
                raise QueryError("Give a head, a relation and a tail.")
            head, relation, tail = map(str, triple)
            triples[place] = (
                graph.entities.index(head),
                graph.relations.index(relation, "relation"),
                graph.entities.index(tail),
            )
    return triples
