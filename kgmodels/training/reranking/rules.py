"""A rules run: the re-ranker learns to find facts hidden from the graph, a tenth at a time.

No held-out triple is read, and an inductive dataset teaches it with the facts of both its graphs.
"""

import math
import time
from collections.abc import Generator, Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import RulesConfig
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Validation
from kgmodels.evidence.model import Evidence
from kgmodels.evidence.reranker import Reranker
from kgmodels.evidence.roles import Roles
from kgmodels.evidence.text_model import TextModel
from kgmodels.graph import Graph, Triples
from kgmodels.graph.inductive import merged
from kgmodels.model import TrainedModel
from kgmodels.module import Model
from kgmodels.randomness import reseed
from kgmodels.training.base import EpochReport, Event, Progress, Setup, State, Training
from kgmodels.training.reranking.descent import FROM_SCRATCH, teach
from kgmodels.training.reranking.examples import (
    Examples,
    mine_evidence,
    shortlister_of,
    validation_examples,
)
from kgmodels.training.reranking.fitting import path_length, with_rerankers
from kgmodels.training.reranking.text_fitting import fit_text
from kgmodels.training.reranking.text_vectors import read_texts

_FOLDS = 10
_TEXT_FITS = 3
_FEWEST_ANSWERS = 20
_VALIDATION_SAMPLE = 2000

T = TypeVar("T")


class RulesTraining(Training):
    """It has next to no state: the fit is short and repeats exactly, so it is done again."""

    def __init__(self, setup: Setup, config: RulesConfig) -> None:
        super().__init__(replace(setup, device=torch.device("cpu")))
        self._encoding = setup  # Only that is quicker on a GPU.
        self._config, self._reported = config, 0
        self._result: TrainedModel | None = None

    @property
    def best_epoch(self) -> int:
        return self._reported

    epochs_done = best_epoch

    @property
    def parameter_count(self) -> int:
        return self._result.module.parameter_count if self._result else 0

    def run(self) -> Iterator[Event]:
        started, epochs = time.perf_counter(), self._config.epochs
        text = yield from read_texts(self._encoding, self._config, 1)
        for share in self._fit(text):
            done, fraction = divmod(share * epochs, 1)
            yield Progress(int(done) + 1, fraction, stage="reranking")
        if self._reported != epochs:
            ranker, valid = self.result().ranker_of("valid"), None
            if ranker.graph.stats.valid:
                ranking = Validation(ranker.graph, _VALIDATION_SAMPLE, self._config)
                yield from (Progress(epochs, 1.0, "reranking") for _ in ranking.run(ranker))
                valid = summarise(ranking.selected)
            self._reported = epochs
            yield EpochReport(epochs, 0.0, time.perf_counter() - started, valid, improved=True)

    def _fit(self, text: TextModel | None) -> Iterator[float]:
        model = yield from fit_rules(self.setup.graph, self._config, text)
        model.name = self.setup.model
        self._result = TrainedModel(model.requires_grad_(False), dataset=self.setup.graph)

    def state(self) -> State:
        return {}, {}, {"reported": self._reported}

    def go_on_from(self, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
        self._reported = metadata["reported"]

    def result(self) -> TrainedModel:
        if self._result is None:
            raise RuntimeError("A rules model exists only once run() has ended.")
        return self._result


def fit_rules(
    graph: Graph, config: RulesConfig, text: TextModel | None = None
) -> Generator[float, None, Evidence]:
    """Yields the share done, from 0 to below 1."""
    parts = [facts for facts in (graph.train, graph.inference) if len(facts)]
    if len(parts) > 1:
        graph = merged(graph, parts)
    longest = max(path_length(replace(graph, train=facts), config) for facts in parts)
    random = np.random.default_rng(config.seed)
    shuffled = [random.permutation(facts) for facts in parts]
    # Each hidden fact is asked from both ends.
    wanted = config.queries / 2 / graph.stats.train
    folds = min(_FOLDS, math.ceil(wanted * _FOLDS))
    share, stages, found = min(1 / _FOLDS, wanted / folds), folds + 2, list[Examples]()
    sharing, taught = math.ceil(folds / _TEXT_FITS), None
    for fold in range(folds):
        if text and fold % sharing == 0:
            # A text model is dear, so a few folds share one that has seen none of their facts.
            spans = (_bounds(len(facts), share * sharing, fold // sharing) for facts in shuffled)
            left = [np.delete(f, slice(*span), 0) for f, span in zip(shuffled, spans, strict=True)]
            fitting = fit_text(text, merged(graph, left), config)
            taught = yield from _at(fitting, fold / stages)
        cut = [np.split(facts, _bounds(len(facts), share, fold)) for facts in shuffled]
        rest = [np.concatenate([before, after]) for before, _, after in cut]
        steps = _add_examples(
            found, graph, config, longest, rest, [part[1] for part in cut], taught
        )
        yield from (fold / stages for _ in steps)

    rerankers, note = [], "The graph has too few facts to learn from, so roles alone rank answers."
    examples = Examples.joined(found) if found else None
    if examples and examples.is_answer.sum() >= _FEWEST_ANSWERS:
        generator = reseed(torch.Generator(), config.seed)
        reranker = Reranker.untrained(examples.features, 2 * len(graph.relations), generator)
        schedule = FROM_SCRATCH._replace(epochs=config.epochs)
        steps = teach(reranker, examples, examples.is_answer, schedule, generator)
        yield from ((folds + done) / stages for done in steps)
        rerankers = [reranker]
        note = "The re-ranker learned to find facts that were hidden from the graph itself."
        note += " It learned from the inference graph's facts too." * (len(parts) > 1)
    del examples
    taught = yield from _at(fit_text(text, graph, config), (folds + 1) / stages)
    mining = mine_evidence(config, Roles.fit(config, graph), longest, taught)
    return with_rerankers((yield from _at(mining, (folds + 1) / stages)), rerankers, note)


def refit_rules(measured: Model, facts: Graph) -> Generator[float, None, Evidence]:
    """Roles and rules from every fact. The re-ranker has met real gaps already."""
    assert isinstance(measured, Evidence)
    config = measured.config
    text = yield from fit_text(measured.text, facts, config)
    mined = yield from mine_evidence(
        config, Roles.fit(config, facts), measured.rules.longest, text, measured.features
    )
    return with_rerankers(mined, deepcopy(measured.rerankers), "Rules come from every fact.")


def _at(steps: Generator[float, None, T], share: float) -> Generator[float, None, T]:
    """The same steps, each of which reports this share."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result
        yield share


def _bounds(facts: int, share: float, fold: int) -> list[int]:
    return [round(facts * share * fold), round(facts * share * (fold + 1))]


def _add_examples(
    found: list[Examples],
    graph: Graph,
    config: RulesConfig,
    longest: int,
    rest: list[Triples],
    hidden: list[Triples],
    text: TextModel | None,
) -> Iterator[float]:
    """Rules come from what is left of every part, and each part is asked by itself."""
    known = merged(graph, rest)
    mined = yield from mine_evidence(config, Roles.fit(config, known), longest, text)
    for facts, answers in zip(rest, hidden, strict=True):
        part = known if len(rest) == 1 else replace(known, train=facts)
        if not text:  # An entity that is left with no fact could not be asked about, nor found.
            answers = answers[~part.unseen[answers[:, ::2]].any(1)]
        if len(answers):
            shortlister = shortlister_of(mined, part)
            asked = replace(part, valid=answers)
            found.append((yield from validation_examples(asked, shortlister, config.queries)))
