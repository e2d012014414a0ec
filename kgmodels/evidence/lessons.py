"""What the re-ranker learns from: shortlists of queries whose answers the base has not seen."""

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np
import torch

from kgmodels.config import EvidenceConfig
from kgmodels.evaluation.ranks import block_queries
from kgmodels.evidence.paths import Adjacency
from kgmodels.evidence.reranker import Examples
from kgmodels.evidence.rules import mine_rules
from kgmodels.evidence.shortlist import Shortlister, sketch
from kgmodels.graph import Graph
from kgmodels.prediction.rankers import Ranker
from kgmodels.prediction.stored import NamedRanker
from kgmodels.queries import AnswerIndex
from kgmodels.training import start_training

_REHEARSAL_SHARE = 0.1
_REHEARSAL_EPOCH_SHARE = 1 / 3


def build_shortlister(
    graph: Graph, config: EvidenceConfig, base: Ranker, longest: int
) -> Generator[float, None, Shortlister]:
    adjacency = Adjacency.of(graph.train, graph.stats)
    rules = yield from mine_rules(adjacency, longest, config.path_budget)
    sketches = sketch(base.entity_vectors())
    return Shortlister(config, base, graph.train, graph.stats, rules, sketches)


def validation_examples(graph: Graph, shortlister: Shortlister) -> Generator[float, None, Examples]:
    index, device = AnswerIndex(graph.valid, graph.stats), shortlister.base.device
    queries = index.queries()
    shuffled = np.random.default_rng(0).permutation(len(queries.anchors))
    chosen = np.sort(shuffled[: shortlister.config.most_queries])
    asked = torch.from_numpy(np.stack([queries.anchors[chosen], queries.relations[chosen]]))
    blocks, parts = asked.split(min(256, block_queries(graph.stats.entities, device)), 1), []
    for block in blocks:
        shortlists, _ = shortlister(*block.to(device))
        parts.append(shortlists._replace(features=shortlists.features.half()))
        yield len(parts) / len(blocks)
    ids, base, features = (torch.cat(column) for column in zip(*parts, strict=True))
    anchors, relations = asked[..., None].numpy()
    is_answer = torch.from_numpy(index.contains(anchors, relations, ids.numpy())) & (ids >= 0)
    return Examples(asked[0], asked[1], ids, base, features, is_answer)


def rehearsal_examples(
    graph: Graph, config: EvidenceConfig, base: NamedRanker, longest: int
) -> Generator[float, None, Examples]:
    """More examples than validation holds: a part of train, hidden from a briefly trained twin."""
    shuffled = np.random.default_rng(config.seed).permutation(graph.train)
    count = min(math.ceil(_REHEARSAL_SHARE * len(shuffled)), config.most_queries)
    rest = replace(graph, train=shuffled[count:], valid=shuffled[:0], test=shuffled[:0])
    epochs = math.ceil(_REHEARSAL_EPOCH_SHARE * base.config.epochs)
    brief = base.config.model_copy(update={"epochs": epochs, "validate_every": epochs})
    twin = start_training(rest, base.name, brief, base.ranker.device)
    yield from (0.0 for _ in twin.run())
    shortlister = yield from build_shortlister(rest, config, twin.result().ranker, longest)
    return (yield from validation_examples(replace(rest, valid=shuffled[:count]), shortlister))
