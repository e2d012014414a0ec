"""What the re-ranker learns from: shortlists of queries whose answers the base has not seen."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from kgmodels.config import EvidenceConfig, TrainingConfig
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.rules import mine_rules
from kgmodels.evidence.shortlist import Shortlister, principal_components
from kgmodels.graph import Graph
from kgmodels.module import Model
from kgmodels.queries import AnswerIndex
from kgmodels.ranker import HasEntityVectors, Ranker, require
from kgmodels.training.base import Setup
from kgmodels.training.trainer import Trainer
from kgmodels.training.warm_start import cold_config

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


def build_shortlister(
    adjacency: Adjacency, config: EvidenceConfig, base: Ranker, longest: int
) -> Generator[float, None, Shortlister]:
    rules = yield from mine_rules(adjacency, longest, config.path_budget)
    vectors = require(base, HasEntityVectors).entity_vectors()
    return Shortlister(config, base, adjacency, rules, principal_components(vectors))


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
    return Examples(asked[0], asked[1], ids, base, features, is_answer)


def rehearsal_examples(
    setup: Setup, config: EvidenceConfig, base: Model, longest: int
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
    ranker, adjacency = twin.result().ranker, Adjacency.of(rest.train, rest.stats)
    del twin  # Its optimizer's state is several times the size of its result.
    shortlister = yield from build_shortlister(adjacency, config, ranker, longest)
    return (
        yield from validation_examples(
            replace(rest, valid=shuffled[:count]), shortlister, config.most_queries
        )
    )
