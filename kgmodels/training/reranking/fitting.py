"""From a trained base to an evidence model. Only train and valid are read."""

from collections.abc import Generator, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import EvidenceConfig, PathConfig
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.explaining import best_rules
from kgmodels.evidence.model import Evidence
from kgmodels.evidence.paths import affordable_length, longest_packable
from kgmodels.evidence.reranker import Reranker, rerank_by_fold
from kgmodels.evidence.shortlist import ABSENT
from kgmodels.evidence.text_model import TextModel
from kgmodels.graph import Graph, Triples
from kgmodels.graph.indexes import index_of
from kgmodels.module import Model
from kgmodels.queries import FOLDS, fold_of
from kgmodels.randomness import reseed
from kgmodels.training.base import Setup
from kgmodels.training.reranking.descent import FINE_TUNING, FROM_SCRATCH, teach
from kgmodels.training.reranking.examples import (
    Examples,
    mine_evidence,
    rehearsal_examples,
    shortlister_of,
    validation_examples,
)
from kgmodels.training.reranking.text_fitting import fit_text

FEWEST_VALID_TRIPLES = 50
_REFIT_QUERIES = 6000


def fit_evidence(
    setup: Setup, config: EvidenceConfig, base: Model, text: TextModel | None = None
) -> Generator[float, None, Evidence]:
    """Yields often, so that the caller can stop it: the share done of the stage in hand."""
    graph = setup.graph
    yield 0.0
    longest = path_length(graph, config)
    taught = yield from fit_text(text, graph, config)
    mined = yield from mine_evidence(config, base, longest, taught)

    rerankers: list[Reranker] = []
    if graph.stats.valid < FEWEST_VALID_TRIPLES:
        note = (
            f"Validation has {graph.stats.valid} triples and re-ranking needs "
            f"{FEWEST_VALID_TRIPLES}, so answers keep the base model's order."
        )
    else:
        rehearsed = yield from _rehearse(setup, config, base, longest, text)
        examples = yield from validation_examples(
            graph, shortlister_of(mined, graph).cross_fitted(), config.most_queries
        )
        rerankers, note = yield from _fit_if_useful(
            examples, rehearsed, mined.rules.relations, config.seed
        )
    return with_rerankers(mined, rerankers, note)


def path_length(graph: Graph, config: PathConfig) -> int:
    adjacency = index_of(Adjacency, graph)
    wanted = config.path_length or affordable_length(adjacency, config.path_budget)
    return min(wanted, longest_packable(adjacency.relations))


def refit_evidence(
    measured: Model, base: Model, halves: list[Triples]
) -> Generator[float, None, Evidence]:
    """Rules from all the facts of the refitted base, and a re-ranker that has met real gaps.

    A drawn split holds a fact out together with its mirror, and so teaches that a missing mirror is
    false. Here half of the held-out facts are in the graph, and the other half are the answers.
    """
    assert isinstance(measured, Evidence)
    graph, config = measured.graph, measured.config
    rerankers: list[Reranker] = []
    if len(halves[1]) >= FEWEST_VALID_TRIPLES:
        gapped = replace(graph, train=np.concatenate([graph.train, halves[0]]), valid=halves[1])
        shortlister = shortlister_of(measured, gapped)
        examples = yield from validation_examples(gapped, shortlister, _REFIT_QUERIES)
        generator = reseed(torch.Generator(), config.seed)
        if measured.rerankers:
            reranker, schedule = deepcopy(measured.rerankers[-1]), FINE_TUNING
        else:
            directed = 2 * len(graph.relations)
            reranker = Reranker.untrained(examples.features, directed, generator)
            schedule = FROM_SCRATCH
        yield from teach(reranker, examples, examples.is_answer, schedule, generator)
        rerankers = [reranker]
    text = yield from fit_text(measured.text, base.graph, config)
    mined = yield from mine_evidence(config, base, measured.rules.longest, text, measured.features)
    return with_rerankers(mined, rerankers, "Rules come from every fact.")


def with_rerankers(mined: Evidence, rerankers: Sequence[Reranker], note: str) -> Evidence:
    rules = mined.rules
    summary = {
        "notes": [note, *_what_it_reads(mined, rerankers)],
        "reranked": bool(rerankers),
        "path_length": rules.longest,
        "rule_count": len(rules.keys),
        "best_rules": best_rules(rules, mined.graph),
    }
    return Evidence(
        mined.config,
        mined.base,
        rules,
        mined.projection,
        rerankers,
        None,
        summary,
        mined.features,
        mined.text,
    )


def _what_it_reads(mined: Evidence, rerankers: Sequence[Reranker]) -> Iterator[str]:
    if mined.features and rerankers:
        names = ", ".join(name.split(":", 1)[-1] for name in mined.features)
        yield f"Of the entities, the re-ranker reads: {names}."
    if mined.text:
        yield (
            f"It reads labels and descriptions, encoded by {mined.text.encoder}. Its figures do "
            "not compare with those of models that read only the facts."
        )


def _rehearse(
    setup: Setup, config: EvidenceConfig, base: Model, longest: int, text: TextModel | None
) -> Generator[float, None, Reranker | None]:
    """A network taught on train alone. An ensemble has no twin that could be trained for that."""
    graph = setup.graph
    if not config.rehearsal or base.config.needed_runs() or graph.stats.train < 10:
        return None
    examples = yield from rehearsal_examples(setup, config, base, longest, text)
    generator = reseed(torch.Generator(), config.seed)
    reranker = Reranker.untrained(examples.features, 2 * graph.stats.relations, generator)
    yield from teach(reranker, examples, examples.is_answer, FROM_SCRATCH, generator)
    return reranker


def _fit_if_useful(
    examples: Examples, rehearsed: Reranker | None, directed: int, seed: int
) -> Generator[float, None, tuple[list[Reranker], str]]:
    """The networks, and a note for people."""
    relations, is_answer = examples.relations, examples.is_answer
    own_fold = fold_of(examples.anchors, relations)[:, None]
    mirror_fold = fold_of(examples.ids, (relations[:, None] + directed // 2) % directed)
    schedule = FINE_TUNING if rehearsed else FROM_SCRATCH

    def fit(fold: int) -> Generator[float, None, Reranker]:
        generator = reseed(torch.Generator(), seed, fold)
        if rehearsed:
            reranker = deepcopy(rehearsed)
        else:
            reranker = Reranker.untrained(examples.features, directed, generator)
        # A triple asked in this fold from either side is not taught from the other side either.
        taught = is_answer & (own_fold != fold) & (mirror_fold != fold)
        yield from teach(reranker, examples, taught, schedule, generator)
        return reranker

    rerankers = []
    for fold in range(FOLDS):
        rerankers.append((yield from fit(fold)))
    scores = rerank_by_fold(
        rerankers, examples.anchors, relations, examples.base, examples.features
    )
    gains = _reciprocal_ranks(scores, is_answer) - _reciprocal_ranks(examples.base, is_answer)
    if len(gains) < 2 or gains.mean() <= gains.std() / len(gains) ** 0.5:
        note = "Re-ranking gained nothing on validation, so answers keep the base model's order."
        return [], note
    rerankers.append((yield from fit(FOLDS)))
    note = (
        "The re-ranker is fitted on validation. Validation metrics are cross-fitted: each query is "
        "ranked by a network that never saw its answers."
    )
    return rerankers, note


def _reciprocal_ranks(scores: Tensor, is_answer: Tensor) -> Tensor:
    rows, columns = is_answer.nonzero(as_tuple=True)
    negatives = scores.masked_fill(is_answer, ABSENT)[rows]
    return 1 / (1 + (negatives > scores[rows, columns, None]).sum(1))
