"""Triple classification (Socher et al. 2013): telling true triples from false ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgmodels.errors import DivergedError, QueryError
from kgmodels.graph import HELD_OUT, Graph, Split, Triples
from kgmodels.graph.keys import TripleKeys

Scores = NDArray[np.float64]

FEWEST_EXAMPLES = 5
"""A relation with fewer validation triples, true and false together, takes the common threshold."""
_SCORED_AT_ONCE = 2**12


@dataclass(frozen=True)
class Classification:
    """Accuracy and F1 are None if there are no validation triples to choose thresholds on."""

    accuracy: float | None
    f1: float | None
    auroc: float
    average_precision: float


@dataclass(frozen=True)
class _Scored:
    relations: NDArray[np.int64]
    scores: Scores
    is_true: NDArray[np.bool_]


def classify(
    graph: Graph,
    plausibility: Callable[[Triples], ArrayLike],
    on_progress: Callable[[], object] | None = None,
) -> dict[Split, Classification]:
    """The figures of each split that has false triples. Thresholds come from validation alone.

    `plausibility` gives a number for each of [n, 3] triples: higher is likelier, on a scale that
    compares across queries. `on_progress` is called between blocks of triples.
    """

    def scored(true: Triples, false: Triples) -> _Scored:
        triples, blocks = np.concatenate([true, false]), []
        for start in range(0, len(triples), _SCORED_AT_ONCE):
            block = plausibility(triples[start : start + _SCORED_AT_ONCE])
            blocks.append(np.asarray(block, np.float64))
            if on_progress:
                on_progress()
        scores = np.concatenate(blocks)
        if not np.isfinite(scores).all():
            raise DivergedError("The model's scores are not finite. Lower learning_rate.")
        return _Scored(triples[:, 1], scores, np.arange(len(triples)) < len(true))

    splits = {
        split: scored(graph.triples(split), graph.negatives(split))
        for split in HELD_OUT
        if len(graph.triples(split)) and len(graph.negatives(split))
    }
    if not splits:
        raise QueryError(
            "This graph has no false triples. Give `valid_negatives` and `test_negatives`, or rows "
            "marked as false."
        )
    valid = splits.get("valid")
    if valid is None and len(corrupted := _corrupted(graph)):
        valid = scored(graph.valid, corrupted)
    thresholds = _thresholds(valid, len(graph.relations)) if valid else None
    return {split: _figures(examples, thresholds) for split, examples in splits.items()}


def _corrupted(graph: Graph) -> Triples:
    """Stand-ins for valid's false triples: its own, with an end from another of that relation."""
    known = np.concatenate([graph.train, graph.valid])
    known = known[np.argsort(known[:, 1], kind="stable")]
    random, copies = np.random.default_rng(0), []
    first, last = (known[:, 1].searchsorted(graph.valid[:, 1], side) for side in ("left", "right"))
    for end in (0, 2, 0, 2):  # Some turn out to be facts, so more are drawn than needed.
        copies.append(graph.valid.copy())
        copies[-1][:, end] = known[random.integers(first, last), end]
    coder = TripleKeys(len(graph.entities), len(graph.relations))
    keys = np.setdiff1d(coder.of(np.concatenate(copies)), coder.of(known))
    return coder.triples(random.permutation(keys)[: len(graph.valid)])


def _thresholds(valid: _Scored, relations: int) -> Scores:
    """Of a relation's best thresholds, the one nearest to the best for all relations together.

    So a relation whose examples are all true, or all false, moves only as far as they demand.
    """
    best = _best_thresholds(valid.scores, valid.is_true)
    common = best[len(best) // 2]
    thresholds = np.full(relations, common)
    order = np.argsort(valid.relations, kind="stable")
    names, starts = np.unique(valid.relations[order], return_index=True)
    for relation, rows in zip(names, np.split(order, starts[1:]), strict=True):
        if len(rows) >= FEWEST_EXAMPLES:
            best = _best_thresholds(valid.scores[rows], valid.is_true[rows], common)
            thresholds[relation] = best[np.abs(best - common).argmin()]
    return thresholds


def _best_thresholds(scores: Scores, is_true: NDArray[np.bool_], *others: float) -> Scores:
    """Those with the fewest mistakes, of the ones between and around the scores, and `others`."""
    levels = np.unique(scores)
    above_all = np.nextafter(levels[-1:], np.inf)
    candidates = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, above_all, others])
    true, false = np.sort(scores[is_true]), np.sort(scores[~is_true])
    mistakes = true.searchsorted(candidates) + len(false) - false.searchsorted(candidates)
    return np.asarray(candidates[mistakes == mistakes.min()])


def _figures(examples: _Scored, thresholds: Scores | None) -> Classification:
    scores, is_true = examples.scores, examples.is_true
    true, false = np.sort(scores[is_true]), np.sort(scores[~is_true])
    below, not_above = false.searchsorted(true, "left"), false.searchsorted(true, "right")
    true_from_here = len(true) - true.searchsorted(true, "left")
    accuracy = f1 = None
    if thresholds is not None:
        accepted = scores >= thresholds[examples.relations]
        accuracy = float((accepted == is_true).mean())
        f1 = float(2 * (accepted & is_true).sum() / (accepted.sum() + len(true)))
    return Classification(
        accuracy,
        f1,
        auroc=float((below + not_above).mean() / 2 / len(false)),  # A tie counts half.
        average_precision=float((true_from_here / (true_from_here + len(false) - below)).mean()),
    )
