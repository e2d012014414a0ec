"""From a trained base to an evidence model. Only train and valid are read."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import EvidenceConfig
from kgmodels.evaluation.ranks import block_queries
from kgmodels.evidence.calibration import calibrate
from kgmodels.evidence.explaining import best_rules
from kgmodels.evidence.paths import Adjacency, affordable_length, longest_packable
from kgmodels.evidence.ranker import FOLDS, Evidence, fold_of, rerank_by_fold
from kgmodels.evidence.reranker import Examples, Reranker
from kgmodels.evidence.rules import mine_rules
from kgmodels.evidence.shortlist import ABSENT, Shortlister, sketch
from kgmodels.graph import Graph
from kgmodels.prediction.stored import NamedRanker
from kgmodels.queries import AnswerIndex
from kgmodels.training.randomness import reseed

FEWEST_VALID_TRIPLES = 50


@dataclass(frozen=True)
class Validation:
    anchors: Tensor
    ids: Tensor
    examples: Examples


def fit_evidence(
    graph: Graph, config: EvidenceConfig, base: NamedRanker
) -> Generator[float, None, Evidence]:
    """Yields often, so that the caller can stop it: the share done of the stage in hand."""
    adjacency = Adjacency.of(graph.train, graph.stats)
    wanted = config.path_length or affordable_length(adjacency, config.path_budget)
    longest = min(wanted, longest_packable(adjacency.relations))
    rules = yield from mine_rules(adjacency, longest, config.path_budget)
    sketches = sketch(base.ranker.entity_vectors())
    shortlister = Shortlister(config, base.ranker, graph.train, graph.stats, rules, sketches)

    rerankers: list[Reranker] = []
    calibration = None
    if graph.stats.valid < FEWEST_VALID_TRIPLES:
        note = (
            f"Validation has {graph.stats.valid} triples and re-ranking needs "
            f"{FEWEST_VALID_TRIPLES}, so answers keep the base model's order and get no confidence."
        )
    else:
        validation = yield from _shortlist_validation(graph, shortlister)
        rerankers, log_shares, note = yield from _fit_if_useful(validation, graph, config.seed)
        asked = validation.anchors.numpy(), validation.examples.relations.numpy()
        known = torch.from_numpy(shortlister.known.counts(*asked))
        calibration = calibrate(log_shares, known, validation.examples.is_answer)
    summary: dict[str, Any] = {
        "notes": [note],
        "reranked": bool(rerankers),
        "path_length": longest,
        "rule_count": len(rules.keys),
        "best_rules": best_rules(rules, graph),
    }
    return Evidence(base, shortlister, rerankers, calibration, summary)


def _shortlist_validation(
    graph: Graph, shortlister: Shortlister
) -> Generator[float, None, Validation]:
    index, device = AnswerIndex(graph.valid, graph.stats), shortlister.base.device
    queries = index.queries()
    chosen = np.sort(
        np.random.default_rng(0).permutation(len(queries.anchors))[
            : shortlister.config.most_queries
        ]
    )
    asked = torch.from_numpy(np.stack([queries.anchors[chosen], queries.relations[chosen]]))
    blocks, parts = asked.split(min(256, block_queries(graph.stats.entities, device)), 1), []
    for block in blocks:
        shortlists, _ = shortlister(*block.to(device))
        parts.append(shortlists._replace(features=shortlists.features.half()))
        yield len(parts) / len(blocks)
    ids, base, features = (torch.cat(column) for column in zip(*parts, strict=True))
    anchors, relations = asked[..., None].numpy()
    is_answer = torch.from_numpy(index.contains(anchors, relations, ids.numpy())) & (ids >= 0)
    return Validation(asked[0], ids, Examples(asked[1], base, features, is_answer))


def _fit_if_useful(
    validation: Validation, graph: Graph, seed: int
) -> Generator[float, None, tuple[list[Reranker], Tensor, str]]:
    """The networks, their cross-fitted log-probabilities on validation, and a note for people."""
    examples, directed = validation.examples, 2 * graph.stats.relations
    relations, is_answer = examples.relations, examples.is_answer
    own_fold = fold_of(validation.anchors, relations)[:, None]
    mirror_fold = fold_of(validation.ids, (relations[:, None] + directed // 2) % directed)

    def fit(fold: int) -> Generator[float, None, Reranker]:
        generator = reseed(torch.Generator(), seed, fold)
        reranker = Reranker.untrained(examples.features, directed, generator)
        # A triple asked in this fold from either side is not taught from the other side either.
        taught = is_answer & (own_fold != fold) & (mirror_fold != fold)
        yield from reranker.fit(examples, taught, generator)
        return reranker

    rerankers = []
    for fold in range(FOLDS):
        rerankers.append((yield from fit(fold)))
    scores = rerank_by_fold(
        rerankers, validation.anchors, relations, examples.base, examples.features
    )
    gains = _reciprocal_ranks(scores, is_answer) - _reciprocal_ranks(examples.base, is_answer)
    if len(gains) < 2 or gains.mean() <= gains.std() / len(gains) ** 0.5:
        note = "Re-ranking gained nothing on validation, so answers keep the base model's order."
        return [], examples.base, note
    rerankers.append((yield from fit(FOLDS)))
    note = (
        "The re-ranker is fitted on validation. Validation metrics are cross-fitted: each query is "
        "ranked by a network that never saw its answers."
    )
    return rerankers, scores, note


def _reciprocal_ranks(scores: Tensor, is_answer: Tensor) -> Tensor:
    rows, columns = is_answer.nonzero(as_tuple=True)
    rivals = scores.masked_fill(is_answer, ABSENT)[rows]
    return 1 / (1 + (rivals > scores[rows, columns, None]).sum(1))
