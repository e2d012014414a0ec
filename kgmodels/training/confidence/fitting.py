"""From a graph and a model's scores to a confidence, and the curve that checks it."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from kgmodels.confidence.features import as_inputs
from kgmodels.confidence.model import (
    HIDDEN,
    Confidence,
    Judge,
    as_chance,
    hidden_to_missing,
    is_implied,
)
from kgmodels.confidence.statistics import Statistics
from kgmodels.evidence.network import Network
from kgmodels.graph import Graph, Triples
from kgmodels.module import Model
from kgmodels.queries import fold_of
from kgmodels.randomness import reseed
from kgmodels.training.confidence.examples import Examples, draw_examples
from kgmodels.training.optimizer import descend

FEWEST_FACTS = 50
_QUERIES, _SCORED_QUERIES = 12_000, 4000
_MOST_FOLDS = 6
_BANDS = torch.tensor([0.1, 0.3, 0.5, 0.7, 0.9])


class _Rows(NamedTuple):
    relations: Tensor
    inputs: Tensor
    is_hidden: Tensor
    logits: Tensor
    """What earlier networks have said."""
    offsets: Tensor
    to_missing: Tensor
    is_left_out: Tensor
    is_check: Tensor
    """A fifth of the queries, which is kept for the reliability curve."""


def fit_confidence(
    model: Model, facts: Graph, unseen: Sequence[Triples]
) -> Generator[float, None, Confidence | None]:
    """`facts.train` is what will be known. `unseen` is in parts that the model never trained on."""
    if facts.stats.train < FEWEST_FACTS:
        return None
    random, parts = np.random.default_rng(model.config.seed), []
    generator = reseed(torch.Generator(), model.config.seed)
    order, size = random.permutation(facts.stats.train), math.ceil(HIDDEN * facts.stats.train)
    folds = min(_MOST_FOLDS, math.ceil(_QUERIES / 4 / size))
    for start in range(0, folds * size, size):
        is_hidden = np.zeros(len(order), bool)
        is_hidden[order[start : start + size]] = True
        statistics = Statistics(replace(facts, train=facts.train[~is_hidden]))
        examples = draw_examples(
            statistics, facts.train[is_hidden], min(_QUERIES // folds, 10 * size), random
        )
        inputs = as_inputs(examples.features)
        parts.append(_rows(examples, inputs, torch.zeros(len(inputs))))
        yield 0.0
    rows = _Rows(*map(torch.cat, zip(*parts, strict=True)))
    network = yield from _fit(rows, len(facts.relations), 0.01, generator)
    confidence = Confidence(facts, network, None, {})

    if sum(map(len, unseen)) >= FEWEST_FACTS:
        parts, ranker = [], model.bind(model.graph)
        for index, hidden in enumerate(unseen):
            known = np.concatenate([model.graph.train, *unseen[:index], *unseen[index + 1 :]])
            judge = Judge(confidence, ranker, Statistics(replace(facts, train=known)))
            size = min(_SCORED_QUERIES // len(unseen), 10 * len(hidden))
            examples = draw_examples(judge.statistics, hidden, size, random, judge.ranker)
            inputs = as_inputs(examples.features)
            logits = network.single(torch.from_numpy(examples.triples[:, 1].copy()), inputs)
            parts.append(
                _rows(examples, judge.score_inputs(examples.triples, inputs, logits), logits)
            )
            yield 0.0
        rows = _Rows(*map(torch.cat, zip(*parts, strict=True)))
        network = confidence.of_scores = yield from _fit(
            rows, len(facts.relations), 0.004, generator
        )
    confidence.summary = {"reliability": _reliability(network, rows)}
    return confidence


def _rows(examples: Examples, inputs: Tensor, logits: Tensor) -> _Rows:
    heads, relations, _ = torch.from_numpy(examples.triples).T
    is_hidden, offsets = torch.from_numpy(examples.is_hidden), torch.from_numpy(examples.offsets)
    features, is_check = examples.features, fold_of(heads, relations) == 0
    is_left_out = is_implied(features) & bool(logits.any())
    to_missing = hidden_to_missing(features)
    return _Rows(relations, inputs, is_hidden, logits, offsets, to_missing, is_left_out, is_check)


def _fit(
    rows: _Rows, relations: int, rate: float, generator: torch.Generator
) -> Generator[float, None, Network]:
    taught = (~rows.is_check & ~rows.is_left_out).nonzero()[:, 0]
    network = Network.untrained(rows.inputs[:, None], relations, generator)
    if not len(taught):
        return network.requires_grad_(False)
    truth = rows.is_hidden.float()

    def loss(batch: Tensor) -> Tensor:
        logits = network.single(rows.relations[batch], rows.inputs[batch])
        return binary_cross_entropy_with_logits(
            rows.logits[batch] + rows.offsets[batch] + logits, truth[batch]
        )

    steps = min(600, max(100, int(truth.sum()) // 4))
    batches = taught[
        torch.randint(len(taught), (steps, min(768, len(taught))), generator=generator)
    ]
    yield from descend(network, loss, list(batches), rate)
    return network.requires_grad_(False)


def _reliability(network: Network, rows: _Rows) -> list[dict[str, Any]]:
    """By band of confidence, what was said and what the share of hidden facts there comes to."""
    rows = _Rows(*(column[rows.is_check & ~rows.is_left_out] for column in rows))
    said = as_chance(rows.logits + network.single(rows.relations, rows.inputs) + rows.to_missing)
    weights = torch.where(rows.is_hidden, rows.to_missing, rows.offsets).exp()
    points = []
    for band in (bands := torch.bucketize(said, _BANDS)).unique():
        weight, is_hidden = weights[bands == band], rows.is_hidden[bands == band]
        found = as_chance((weight[is_hidden].sum() / weight[~is_hidden].sum()).log())
        mean = weight @ said[bands == band] / weight.sum()
        points.append({"confidence": float(mean), "observed": float(found), "triples": len(weight)})
    return points
