"""Whether one model should replace another, though they may be of different versions of a graph.

Both are put to work on one graph, with the weights that never saw valid or test, and rank those
of its validation triples that neither was trained on. A triple that a model cannot rank, since it
has never met the relation, counts as missed: its users get no answer either.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray

from kgmodels.errors import QueryError
from kgmodels.evaluation.metrics import Ranks
from kgmodels.graph import Graph, Triples, Vocabulary
from kgmodels.graph.inductive import part_with
from kgmodels.model import TrainedModel
from kgmodels.prediction.known import KnownFacts
from kgmodels.queries import Ids, both_directions
from kgmodels.significance import PairedTest, Values, paired_test, reciprocal_ranks

MOST_RANKED = 10_000
"""Where ranks must be worked out. Somebody is waiting for the answer."""
MOST_ASKED = 250


@dataclass(frozen=True)
class Outcome:
    """Filtered, over both sides."""

    triples: int
    present_mrr: float
    mrr: float
    test: PairedTest
    better: bool
    """The MRR is higher, and by more than noise."""


@dataclass(frozen=True)
class ChangedAnswer:
    """A question, and the best answer of each model that is not some other known fact. By label."""

    entity: str
    relation: str
    asks_for: Literal["head", "tail"]
    held_out: str
    present_answer: str | None
    answer: str | None
    present_rank: float | None
    """Of the held-out answer. None if that model cannot be asked."""
    rank: float | None


class Contest:
    """`Contest(present, challenger).outcome.better` says whether to promote.

    `graph` is by default the challenger's. `ranks` has either model's on all of that graph's valid
    split, if they are known already.
    """

    def __init__(
        self,
        present: TrainedModel,
        challenger: TrainedModel,
        graph: Graph | None = None,
        ranks: tuple[Ranks | None, Ranks | None] = (None, None),
    ) -> None:
        graph, models = part_with(graph or challenger.dataset, "valid"), (present, challenger)
        was_seen = np.any([model.lineage.has_seen(graph.valid, graph) for model in models], axis=0)
        rows = np.flatnonzero(~was_seen)
        if len(rows) < 2:
            raise QueryError(
                "There are too few validation triples that neither was trained on: "
                f"{len(rows)} of {len(graph.valid):,}."
            )
        if any(known is None for known in ranks):
            rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_RANKED])
        # The others go to test, so that they are still filtered out of every ranking.
        others = np.concatenate([graph.test, np.delete(graph.valid, rows, axis=0)])
        self.graph = replace(graph, valid=graph.valid[rows], test=others)
        """Its valid split is what both are judged on."""
        self._entrants = [_Entrant(model, self.graph) for model in models]
        self._ranks = [
            entrant.ranks() if known is None else known[..., rows]
            for entrant, known in zip(self._entrants, ranks, strict=True)
        ]

    @cached_property
    def reciprocal_ranks(self) -> list[Values]:
        """Of the present model and of the challenger, one for each triple."""
        return [reciprocal_ranks(ranks, "filtered", "both") for ranks in self._ranks]

    @cached_property
    def outcome(self) -> Outcome:
        present, challenger = self.reciprocal_ranks
        test = paired_test(present, challenger)
        means = float(present.mean()), float(challenger.mean())
        return Outcome(len(present), *means, test, test.significant and test.difference > 0)

    def changed_answers(self) -> tuple[int, list[ChangedAnswer]]:
        """How many questions were put to both, and those with two answers, largest change first."""
        graph, labels = self.graph, self.graph.entities.labels
        rows = np.random.default_rng(0).permutation(len(graph.valid))[:MOST_ASKED]
        anchors, directed, held_out = both_directions(graph.valid[rows], len(graph.relations))
        is_head, relations = np.divmod(directed, len(graph.relations))
        before, after = (entrant.best_answers(rows) for entrant in self._entrants)
        # Ranks have heads first, and questions tails.
        were, are = (ranks[0, ::-1][:, rows].ravel() for ranks in self._ranks)
        differing = np.flatnonzero(before != after)
        order = np.argsort(-abs(1 / are - 1 / were)[differing], kind="stable")
        return len(anchors), [
            ChangedAnswer(
                entity=labels[anchors[i]],
                relation=graph.relations.labels[relations[i]],
                asks_for="head" if is_head[i] else "tail",
                held_out=labels[held_out[i]],
                present_answer=labels[before[i]] if before[i] >= 0 else None,
                answer=labels[after[i]] if after[i] >= 0 else None,
                present_rank=float(were[i]) if np.isfinite(were[i]) else None,
                rank=float(are[i]) if np.isfinite(are[i]) else None,
            )
            for i in differing[order]
        ]


class _Entrant:
    """A measured model at work on as much of a graph as it can take."""

    def __init__(self, model: TrainedModel, graph: Graph) -> None:
        self._model, self._graph = model, graph

    def ranks(self) -> Ranks:
        bound, can_rank = self._bound
        ranks = np.full((1, 2, len(can_rank)), np.inf, np.float32)
        if can_rank.any():
            ranks[..., can_rank] = bound.evaluate("valid").ranks[:1]
        return ranks

    @torch.no_grad()
    def best_answers(self, rows: Ids) -> Ids:
        """To the tail and then the head questions of these rows of valid; -1 where it has none."""
        bound, can_rank = self._bound
        best, is_asked = np.full(2 * len(rows), -1), can_rank[rows]
        if not is_asked.any():
            return best
        ranker = bound.ranker_of("valid").cross_fitted()
        graph, known, found = ranker.graph, KnownFacts(ranker.graph), []
        triples = graph.valid[(np.cumsum(can_rank) - 1)[rows[is_asked]]]
        questions = both_directions(triples, len(graph.relations))
        for start in range(0, 2 * len(triples), ranker.block_size):
            anchors, relations, answers = (q[start : start + ranker.block_size] for q in questions)
            scores = ranker.scores(ranker.on_device(anchors), ranker.on_device(relations))
            cells = ranker.on_device(np.arange(len(answers))), ranker.on_device(answers)
            held_out = scores[cells]
            known.hide(scores, anchors, relations)
            scores[cells] = held_out
            found += scores.argmax(1).tolist()
        best[np.tile(is_asked, 2)] = self._graph.entities.positions(graph.entities.ids)[found]
        return best

    @cached_property
    def _bound(self) -> tuple[TrainedModel, NDArray[np.bool_]]:
        """The model, and for each row of valid whether it knows the names."""
        entities = self._graph.entities
        own_numbers = self._model.module.graph.entities.positions(entities.ids)
        try:
            return self._bind(entities.take(_keeping_numbers(own_numbers)))
        except QueryError:  # It cannot place a new entity.
            return self._bind(entities.take(np.flatnonzero(own_numbers >= 0)))

    def _bind(self, entities: Vocabulary) -> tuple[TrainedModel, NDArray[np.bool_]]:
        model, graph, relations = self._model, self._graph, self._model.module.graph.relations
        ends, middles = (
            entities.positions(graph.entities.ids),
            relations.positions(graph.relations.ids),
        )
        numbered = {
            name: np.stack([ends[rows[:, 0]], middles[rows[:, 1]], ends[rows[:, 2]]], axis=1)
            for name, rows in graph.arrays.items()
        }
        arrays: dict[str, Any] = {name: rows[_is_whole(rows)] for name, rows in numbered.items()}
        graph = replace(graph, entities=entities, relations=relations, **arrays)
        bound = TrainedModel(model.module, model.inherited, graph)
        if len(graph.valid):
            bound.ranker_of("valid")  # Refuses what it cannot take.
        return bound, _is_whole(numbered["valid"])


def _keeping_numbers(own_numbers: Ids) -> Ids:
    """An order of a graph's entities in which they stand where the model has them, if they can.

    What was fitted on validation ranks each query without the fold that holds it, and a query's
    fold follows from its numbers. Under other numbers it would rank answers that it has seen.
    """
    stays = (own_numbers >= 0) & (own_numbers < len(own_numbers))
    order = np.full(len(own_numbers), -1)
    order[own_numbers[stays]] = np.flatnonzero(stays)
    order[order < 0] = np.flatnonzero(~stays)
    return order


def _is_whole(triples: Triples) -> NDArray[np.bool_]:
    return np.asarray((triples >= 0).all(axis=1))
