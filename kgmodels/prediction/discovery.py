"""The likeliest facts that a graph lacks.

Every plausible head is asked for its tails. Raw scores do not compare across queries, so a
candidate is first judged by log(n · p), where p is its softmax share among all tails and n the
number of tails that the query is expected to have. The best of these, and whatever a single known
fact implies, are then ranked by confidence.

A head is plausible if it has the relation, or shares a kind of edge with entities of which at least
3% have it. Five times the facts asked for get a confidence, and at least 20,000. A model without a
confidence asks only the heads that have the relation, and ranks by the first figure.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.errors import QueryError
from kgmodels.graph import Triples
from kgmodels.graph.relation_types import RelationTypes
from kgmodels.prediction.candidates import HEAD, Candidates, in_role, listed, with_type
from kgmodels.prediction.predictor import Predictor
from kgmodels.queries import Ids

# Each score that beats the bar takes 50 bytes until it is sifted, and at first they all do.
_SIFTED_AT_ONCE = 2**20
# A head is plausible if this share of the entities with one of its roles have the relation.
_PLAUSIBLE = 0.03
_JUDGED_PER_FACT, _FEWEST_JUDGED = 5, 20_000


@dataclass(frozen=True)
class Found:
    """Best first."""

    triples: Triples
    scores: NDArray[np.float32]
    confidences: NDArray[np.float32] | None = None


def discover(
    predictor: Predictor,
    n: int,
    relation: str | None,
    candidates: Candidates,
    heads: Sequence[str] | None,
    on_progress: Callable[[float], object] | None,
    type: str | None = None,
) -> Found:
    graph, judge = predictor.ranker.graph, predictor.judge
    if n < 1:
        raise QueryError(f"n must be at least 1, not {n}.")
    only = with_type(listed(candidates, graph.entities, "entity"), graph.entities, type)
    only_seen = isinstance(candidates, str) and candidates == "seen"
    types = RelationTypes(graph)
    relations: Sequence[int] = range(len(graph.relations))
    if relation is not None:
        relations = [graph.relations.index(relation, "relation")]
    if isinstance(heads, str):
        raise QueryError("heads must be a list of names.")
    given = None if heads is None else listed(heads, graph.entities, "entity")
    queries = list(_queries(predictor, types, relations, given))
    reflexive = set(graph.train[graph.train[:, 0] == graph.train[:, 2], 1].tolist())

    best = _Best(max(_JUDGED_PER_FACT * n, _FEWEST_JUDGED) if judge else n)
    done, total, implied = 0, sum(len(anchors) for _, anchors, _ in queries), []
    for which, anchors, expected in queries:
        # What one fact implies need not have been seen in that role, but must be allowed.
        tails = allowed = np.flatnonzero(types.fitting(which)) if only is None else only
        if only_seen:
            tails = np.intersect1d(predictor.candidates.seen(which), allowed, assume_unique=True)
        for start in range(0, len(anchors) if len(tails) else 0, predictor.ranker.block_size):
            block = slice(start, start + predictor.ranker.block_size)
            scores = _plausibility(predictor, anchors[block], which, expected[block])
            if which not in reflexive:
                scores[torch.arange(len(scores)), torch.from_numpy(anchors[block])] = -torch.inf
            best.offer(scores, anchors[block], which, tails)
            if judge:
                triples = judge.implied(anchors[block], which)
                triples = triples[np.isin(triples[:, 2], allowed)]
                cells = scores[anchors[block].searchsorted(triples[:, 0]), triples[:, 2]]
                implied.append(Found(triples, cells.cpu().numpy()))
            done += len(scores)
            if on_progress:
                on_progress(done / total)
    return _by_confidence(predictor, [best.found(), *implied], n) if judge else best.found()


def _queries(
    predictor: Predictor, types: RelationTypes, relations: Sequence[int], given: Ids | None
) -> Iterator[tuple[int, Ids, NDArray[np.float64]]]:
    """Each relation's heads, ascending, and how many tails each is expected to have."""
    graph, judge = predictor.ranker.graph, predictor.judge
    entities = len(graph.entities)
    keys, counts = in_role(graph.train, HEAD, entities)
    held_out = np.concatenate([graph.valid, graph.test])
    for relation in relations:
        expected = judge.statistics.affinity(relation) if judge else np.zeros(entities)
        own = slice(*keys.searchsorted([relation * entities, (relation + 1) * entities]))
        expected[keys[own] % entities] = counts[own]
        is_plausible = (expected >= _PLAUSIBLE) & types.fitting(relation + len(graph.relations))
        heads = np.flatnonzero(is_plausible) if given is None else given
        # The model takes a held-out value for a gap, and with that value left out of the list
        # would offer its best wrong guess.
        if judge and judge.statistics.has_one_value(relation):
            heads = heads[~np.isin(heads, held_out[held_out[:, 1] == relation, 0])]
        yield relation, heads, expected[heads].clip(min=_PLAUSIBLE)


def _plausibility(
    predictor: Predictor, heads: Ids, relation: int, expected: NDArray[np.float64]
) -> Tensor:
    """[heads, entities], with -inf for the facts of every split."""
    ranker, relations = (predictor.judge or predictor).ranker, np.full_like(heads, relation)
    scores = ranker.log_probabilities(ranker.on_device(heads), ranker.on_device(relations))
    scores += torch.from_numpy(np.log(expected)).to(scores)[:, None]
    predictor.known.hide(scores, heads, relations)
    return scores


def _by_confidence(predictor: Predictor, parts: list[Found], n: int) -> Found:
    assert predictor.judge
    scores = np.concatenate([part.scores for part in parts])
    triples = np.concatenate([part.triples for part in parts])[scores > -np.inf]
    logits = predictor.judge.logits(triples)
    order = logits.argsort(descending=True, stable=True).numpy()

    # Where a relation is symmetric, a pair is listed once, in its likelier direction, and not at
    # all if the other direction was rejected.
    relations = range(len(predictor.graph.relations))
    is_symmetric = np.array([predictor.judge.statistics.is_symmetric(r) for r in relations])
    is_rejected = is_symmetric[triples[:, 1]] & predictor.known.are_rejected(*triples.T[::-1])
    order = order[~is_rejected[order]]
    pairs = triples[order]
    turned = is_symmetric[pairs[:, 1]] & (pairs[:, 0] > pairs[:, 2])
    pairs[turned] = pairs[turned, ::-1]
    order = order[np.sort(np.unique(pairs, axis=0, return_index=True)[1])[:n]]
    chances = predictor.judge.as_chances(logits[order])
    return Found(triples[order], scores[scores > -np.inf][order], chances)


class _Best:
    """The n best so far. Most blocks hold little that beats the worst of them."""

    def __init__(self, n: int) -> None:
        self._n, self._bar, self._held = n, -np.inf, 0
        self._parts = [Found(np.zeros((0, 3), np.int64), np.zeros(0, np.float32))]

    def offer(self, scores: Tensor, heads: Ids, relation: int, tails: Ids) -> None:
        if len(tails) < scores.shape[1]:
            scores = scores.index_select(1, torch.from_numpy(tails).to(scores.device))
        hopeful = (scores.amax(1) > self._bar).nonzero()[:, 0]
        for rows in hopeful.split(max(1, _SIFTED_AT_ONCE // len(tails))):
            self._sift(scores[rows].cpu().numpy(), heads[rows.cpu().numpy()], relation, tails)

    def _sift(self, values: NDArray[np.float32], heads: Ids, relation: int, tails: Ids) -> None:
        rows, columns = np.nonzero(values > self._bar)
        triples = heads[rows], np.full_like(rows, relation), tails[columns]
        self._parts.append(Found(np.stack(triples, 1), values[rows, columns]))
        self._held += len(rows)
        if self._held >= 2 * self._n:
            self._parts, self._held = [self.found()], self._n
            self._bar = float(self._parts[0].scores[-1])

    def found(self) -> Found:
        scores = np.concatenate([part.scores for part in self._parts])
        rows = np.arange(len(scores))
        if len(scores) > self._n:
            rows = np.sort(np.argpartition(-scores, self._n)[: self._n])
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        return Found(np.concatenate([part.triples for part in self._parts])[rows], scores[rows])
