"""What the re-ranker learns from: shortlists of queries whose answers the base has not seen."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import EvidenceConfig, PathConfig, TrainingConfig
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.entity_features import feature_names
from kgmodels.evidence.model import Evidence, vectors_of
from kgmodels.evidence.projection import Projection
from kgmodels.evidence.ranker import EvidenceRanker
from kgmodels.evidence.rules import mine_rules
from kgmodels.evidence.shortlist import Shortlister
from kgmodels.evidence.text_model import TextModel
from kgmodels.graph import Graph
from kgmodels.graph.indexes import index_of
from kgmodels.module import Model
from kgmodels.queries import AnswerIndex, as_triples
from kgmodels.training.base import Setup
from kgmodels.training.reranking.text_fitting import fit_text
from kgmodels.training.trainer import Trainer
from kgmodels.training.warm_start import cold_config
from kgmodels.training.weights import relative_weights

_REHEARSAL_SHARE = 0.1
_REHEARSAL_EPOCH_SHARE = 1 / 3
_FEWEST_HIDDEN_SHARE = 1 / 4


@dataclass(frozen=True)
class Examples:
    """Queries with their shortlists, and which candidates are held-out answers."""

    anchors: Tensor  # [queries]
    relations: Tensor  # [queries]
    ids: Tensor  # [queries, width]
    base: Tensor  # [queries, width]
    features: Tensor  # [queries, width, features], in half precision
    is_answer: Tensor  # [queries, width]
    weights: Tensor  # [queries, width], what each answer counts for

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(torch.cat, columns))


def mine_evidence(
    config: PathConfig,
    base: Model,
    longest: int,
    text: TextModel | None = None,
    features: Sequence[str] | None = None,
) -> Generator[float, None, Evidence]:
    """A base with the rules of its graph, and no re-ranker yet.

    A re-ranker that exists already gives the `features` that it reads.
    """
    rules = yield from mine_rules(index_of(Adjacency, base.graph), longest, config.path_budget)
    if features is None:
        features = feature_names(base.graph.entities) if config.entity_features else []
    projection = Projection.fit(vectors_of(base))
    return Evidence(config, base, rules, projection, [], None, {}, features, text)


def shortlister_of(model: Model, graph: Graph) -> Shortlister:
    ranker = model.bind(graph)
    assert isinstance(ranker, EvidenceRanker)
    return ranker.shortlister


def validation_examples(
    graph: Graph, shortlister: Shortlister, most: int
) -> Generator[float, None, Examples]:
    index, device = AnswerIndex(graph.valid, graph.stats), shortlister.base.device
    queries = index.queries()
    shuffled = np.random.default_rng(0).permutation(len(queries.anchors))
    chosen = np.sort(shuffled[:most])
    asked = torch.from_numpy(np.stack([queries.anchors[chosen], queries.relations[chosen]]))
    size, columns = min(256, shortlister.base.block_size), list[Tensor]()
    for start in range(0, len(chosen), size):
        shortlists = shortlister(*asked[:, start : start + size].to(device))[0]
        parts = shortlists._replace(features=shortlists.features.half())
        # Joining the parts at the end would hold them all twice.
        columns = columns or [part.new_empty(len(chosen), *part.shape[1:]) for part in parts]
        for column, part in zip(columns, parts, strict=True):
            column[start : start + size] = part
        yield min(1.0, (start + size) / len(chosen))
    ids, base, features = columns
    anchors, relations = asked[..., None].numpy()
    is_answer = torch.from_numpy(index.contains(anchors, relations, ids.numpy())) & (ids >= 0)
    weights = is_answer.float()
    if getattr(shortlister.config, "fact_weights", False):
        facts = as_triples(anchors, relations, ids.numpy(), len(graph.relations))
        weights[is_answer] = torch.from_numpy(
            relative_weights(graph, facts[is_answer.numpy().ravel()])
        )
    return Examples(asked[0], asked[1], ids, base, features, is_answer, weights)


def rehearsal_examples(
    setup: Setup, config: EvidenceConfig, base: Model, longest: int, text: TextModel | None = None
) -> Generator[float, None, Examples]:
    """More examples than validation holds: a part of train, hidden from a briefly trained twin."""
    graph, start_from, settings = setup.graph, setup.start_from, base.config
    shuffled = np.random.default_rng(config.seed).permutation(graph.train)
    count = min(math.ceil(_REHEARSAL_SHARE * len(shuffled)), config.most_queries)
    # Nothing can be hidden from weights that have seen it. So a twin starts warm only if it can
    # hide enough of the new triples and learn the rest; otherwise it trains as a cold run would.
    seen = np.ones(len(shuffled), bool)
    if start_from:
        seen = start_from.lineage.has_seen(shuffled, graph)
    if (hideable := int((~seen).sum()) // 2) >= _FEWEST_HIDDEN_SHARE * count:
        shuffled, count = shuffled[np.argsort(seen, kind="stable")], min(count, hideable)
    elif setup.inherited is not None:
        start_from, settings = None, cold_config(base.name, settings, graph.stats)
    rest = replace(graph, train=shuffled[count:], valid=shuffled[:0], test=shuffled[:0])
    epochs = math.ceil(_REHEARSAL_EPOCH_SHARE * settings.epochs)
    brief = settings.model_copy(update={"epochs": epochs, "validate_every": epochs})
    assert isinstance(brief, TrainingConfig)
    twin = Trainer(replace(setup, model=base.name, graph=rest, start_from=start_from), brief)
    yield from (0.0 for _ in twin.run())
    trained = twin.result().module
    del twin  # Its optimizer's state is several times the size of its result.
    text = yield from fit_text(text, rest, config)
    shortlister = shortlister_of((yield from mine_evidence(config, trained, longest, text)), rest)
    return (
        yield from validation_examples(
            replace(rest, valid=shuffled[:count]), shortlister, config.most_queries
        )
    )
