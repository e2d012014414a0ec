"""The best answers to questions, by name, with the facts already known marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgmodels.errors import QueryError
from kgmodels.explanations import Path
from kgmodels.graph import Graph, Split, Vocabulary
from kgmodels.graph.indexes import index_of
from kgmodels.prediction.candidates import CandidateIndex, Candidates, listed, with_type
from kgmodels.prediction.known import KnownFacts, lift
from kgmodels.prediction.questions import ForEntities, ForNew, ForRelations, Question
from kgmodels.queries import Ids, as_triples
from kgmodels.ranker import (
    NEEDS_TEXT,
    Calibrated,
    Explains,
    HasEntityVectors,
    Ranker,
    ReadsText,
    require,
)

if TYPE_CHECKING:
    from kgmodels.confidence.model import Judge


@dataclass(frozen=True, slots=True)
class Prediction:
    entity: str
    """The answer's id; a relation's id when relations were asked for."""
    label: str
    score: float
    known: Split | None
    """The split that holds this fact, if any."""
    confidence: float | None = None
    """For a new fact: the chance that this is one of the graph's missing facts."""
    paths: list[Path] | None = None
    """With `explain`: the strongest paths that support this answer."""
    note: str | None = None
    """With `explain`: why there are no paths."""
    types: list[str] = field(default_factory=list)


Answers = list[Prediction]
"""Best first."""


@dataclass(frozen=True)
class Options:
    k: int
    novel: bool = False
    candidates: Candidates = "all"
    explain: bool = False
    type: str | None = None

    def __post_init__(self) -> None:
        if self.k < 1:
            raise QueryError(f"k must be at least 1, not {self.k}.")


class Predictor:
    """The ranker's graph has the `refitted` splits of `graph` in its train split."""

    def __init__(
        self, graph: Graph, ranker: Ranker, refitted: Sequence[Split], judge: "Judge | None"
    ) -> None:
        self.graph, self.ranker, self.judge = graph, ranker, judge
        self.served: Sequence[Split] = ("train", *refitted)
        """The splits whose facts count as known."""
        self.candidates = CandidateIndex(ranker.graph)
        self._calibrated = ranker if isinstance(ranker, Calibrated) else None

    @cached_property
    def known(self) -> KnownFacts:
        return index_of(KnownFacts, self.graph)

    def scores(self, anchors: Ids, relations: Ids) -> Tensor:
        """The ranker's. A model that answers from every fact puts the known ones first."""
        ranker = self.ranker
        scores = ranker.scores(ranker.on_device(anchors), ranker.on_device(relations))
        if len(self.served) == 1:
            return scores
        return lift(scores, self.known.cells(anchors, relations, self.served, scores.device))

    def answer(self, questions: Sequence[Question], options: Options) -> list[Answers]:
        """Questions for entities are scored in blocks, with one pass over the vectors for each."""
        for_entities = [question for question in questions if isinstance(question, ForEntities)]
        for_relations = [question for question in questions if isinstance(question, ForRelations)]
        entities = self._entities(for_entities, options)
        relations = self._relations(for_relations, options)
        return [next(entities if isinstance(q, ForEntities) else relations) for q in questions]

    def answer_new(self, question: ForNew, options: Options) -> Answers:
        """From its text alone. No fact about it is known, so there is no confidence or path."""
        if not isinstance(self.ranker, ReadsText):
            raise QueryError(NEEDS_TEXT)
        only, everything = self._allowed(options), self.ranker.scores_of_new(*question)
        if isinstance(options.candidates, str) and options.candidates == "seen":
            _keep(everything, self.candidates.seen(question.relation))
        scores, best = _best(everything, options, only)
        found = _named(self.graph.entities, best.tolist(), scores.tolist(), [None] * len(best))
        return _noted(found, "These answers come from text alone.") if options.explain else found

    def nearest(self, entity: str, k: int) -> Answers:
        options, index = Options(k), self.graph.entities.index(entity)
        vectors = require(self.ranker, HasEntityVectors).entity_vectors()
        lengths = torch.linalg.vector_norm(vectors, dim=1).clamp(min=1e-12)
        cosines = vectors @ functional.normalize(vectors[index], dim=0) / lengths
        cosines[index] = -torch.inf
        scores, best = _best(cosines, options)
        return _named(self.graph.entities, best.tolist(), scores.tolist(), [None] * len(best))

    def _allowed(self, options: Options) -> Ids | None:
        names = self.graph.entities
        only = with_type(listed(options.candidates, names, "entity"), names, options.type)
        if only is not None and not len(only):
            raise QueryError(f"None of the candidates has the type {options.type!r}.")
        return only

    def _entities(self, questions: list[ForEntities], options: Options) -> Iterator[Answers]:
        only, size = self._allowed(options), self.ranker.block_size
        for start in range(0, len(questions), size):
            yield from self._block(questions[start : start + size], options, only)

    def _block(
        self, questions: list[ForEntities], options: Options, only: Ids | None
    ) -> list[Answers]:
        anchors, relations = np.array(questions, np.int64).T.copy()
        everything = self.scores(anchors, relations)
        if options.novel:
            self.known.hide(everything, anchors, relations)
        else:
            self.known.hide_rejected(everything, anchors, relations)
        if isinstance(options.candidates, str) and options.candidates == "seen":
            for row, relation in zip(everything, relations, strict=True):
                _keep(row, self.candidates.seen(relation))
        scores, best = _best(everything, options, only)

        known = self.known.splits(anchors[:, None], relations[:, None], best)
        columns = [best.tolist(), scores.tolist(), known.tolist()]
        if self.judge:
            triples = as_triples(
                anchors[:, None], relations[:, None], best, len(self.graph.relations)
            )
            columns.append(self.judge.chances(triples).reshape(best.shape).tolist())
        elif self._calibrated:
            chances = self._calibrated.confidences(anchors, relations, scores)
            columns += [] if chances is None else [chances.tolist()]
        found = [_named(self.graph.entities, *row) for row in zip(*columns, strict=True)]
        return list(map(self._explained, questions, best, found)) if options.explain else found

    def _explained(self, question: ForEntities, best: Ids, found: Answers) -> Answers:
        if not isinstance(self.ranker, Explains):
            return _noted(
                found, "Only runs of the evidence and rules models explain their answers."
            )
        paths = self.ranker.paths(*question, best[: len(found)].tolist())
        return [
            replace(
                answer,
                paths=[path.named(self.graph) for path in support],
                note=None if support else "No path supports this answer.",
            )
            for answer, support in zip(found, paths, strict=True)
        ]

    def _relations(self, questions: list[ForRelations], options: Options) -> Iterator[Answers]:
        names, note = self.graph.relations, "Only heads and tails are explained, not relations."
        if options.type is not None:
            raise QueryError("type narrows heads and tails. Leave it out to ask for relations.")
        only = listed(options.candidates, names, "relation")
        for head, tail in questions:
            everything = self.ranker.relation_scores(head, tail)
            asked = np.array([head]), np.arange(len(names)), np.array([tail])
            known = self.known.splits(*asked)
            everything[np.flatnonzero(self.known.are_rejected(*asked)).tolist()] = -torch.inf
            if options.novel:
                everything[np.flatnonzero(known).tolist()] = -torch.inf
            elif len(self.served) > 1:
                columns = self.ranker.on_device(np.flatnonzero([s in self.served for s in known]))
                lift(everything[None], (torch.zeros_like(columns), columns))
            scores, best = _best(everything, options, only)
            triples = np.stack(np.broadcast_arrays(head, best, tail), 1)
            chances = self.judge.chances(triples).tolist() if self.judge else None
            found = _named(names, best.tolist(), scores.tolist(), known[best].tolist(), chances)
            yield _noted(found, note) if options.explain else found


def _keep(scores: Tensor, among: Ids) -> None:
    places = torch.from_numpy(among).to(scores.device)
    kept = scores[places]
    scores.fill_(-torch.inf)[places] = kept


def _best(scores: Tensor, options: Options, among: Ids | None = None) -> tuple[Tensor, Ids]:
    """The k highest scores of each row and their positions, best first, on the CPU."""
    if among is not None:
        scores = scores.index_select(-1, torch.from_numpy(among).to(scores.device))
    values, places = (part.cpu() for part in scores.topk(min(options.k, scores.shape[-1])))
    return values, places.numpy() if among is None else among[places.numpy()]


def _named(
    names: Vocabulary,
    best: list[int],
    scores: list[float],
    known: Sequence[Split | None],
    confidences: list[float] | None = None,
) -> Answers:
    """Answers that were left out have -inf."""
    rows = zip(best, scores, known, confidences or repeat(None), strict=False)
    return [
        Prediction(
            names.ids[index],
            names.labels[index],
            score,
            split,
            None if split else chance,
            types=names.types_of(index),
        )
        for index, score, split, chance in rows
        if score > -torch.inf
    ]


def _noted(found: Answers, note: str) -> Answers:
    return [replace(answer, note=note) for answer in found]
