"""The most plausible facts that a graph lacks, over every (head, relation) pair of train.

Raw scores do not compare across queries. A candidate is judged by log(n · p), where p is its
softmax share among all tails and n the number of tails that train knows for the query: a model
that has learned those gives each about 1/n, so 0 means "as plausible as a known fact".
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.errors import QueryError
from kgmodels.graph import Triples
from kgmodels.prediction.candidates import HEAD, Candidates, in_role, listed
from kgmodels.prediction.predictor import Predictor
from kgmodels.queries import Ids

# Each score that beats the bar takes 50 bytes until it is sifted, and at first they all do.
_SIFTED_AT_ONCE = 2**20


@dataclass(frozen=True)
class Found:
    """Best first."""

    triples: Triples
    scores: NDArray[np.float32]


def discover(
    predictor: Predictor,
    n: int,
    relation: str | None,
    candidates: Candidates,
    on_progress: Callable[[float], object] | None,
) -> Found:
    graph = predictor.graph
    if n < 1:
        raise QueryError(f"n must be at least 1, not {n}.")
    only = listed(candidates, graph.entities, "entity")
    if only is None and candidates == "all":
        only = np.arange(len(graph.entities))
    train = graph.train
    if relation is not None:
        train = train[train[:, 1] == graph.relations.index(relation, "relation")]
    queries, answers = in_role(train, HEAD, len(graph.entities))
    relations, anchors = np.divmod(queries, len(graph.entities))
    reflexive = set(train[train[:, 0] == train[:, 2], 1].tolist())

    best, done, total = _Best(n), 0, len(queries)
    size = predictor.ranker.block_size
    for group in np.split(np.arange(total), np.flatnonzero(np.diff(relations)) + 1):
        for start in range(0, len(group), size):
            block = group[start : start + size]
            heads, which = anchors[block], int(relations[block[0]])
            scores = _plausibility(predictor, heads, which, answers[block])
            if which not in reflexive:
                scores[torch.arange(len(heads)), torch.from_numpy(heads)] = -torch.inf
            best.offer(
                scores, heads, which, predictor.candidates.seen(which) if only is None else only
            )
            done += len(block)
            if on_progress:
                on_progress(done / total)
    return best.found()


def _plausibility(predictor: Predictor, heads: Ids, relation: int, answers: Ids) -> Tensor:
    """[heads, entities], with -inf for the facts of every split."""
    ranker, relations = predictor.ranker, np.full_like(heads, relation)
    scores = ranker.log_probabilities(ranker.on_device(heads), ranker.on_device(relations))
    scores += ranker.on_device(answers).log()[:, None]
    predictor.known.hide(scores, heads, relations)
    return scores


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
