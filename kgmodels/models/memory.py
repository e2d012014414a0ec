"""Estimates of training's memory, in bytes, by the setting that lowers each part.

With E entities, R relations and T training triples, the default recipes need 5 · 4 · dim · (E + 2R)
for the weights and their copies, 32 · (2 · batch_size · dim + (batch_size + dim) · negatives) for a
step, and 200 · T for the triples and their indexes. `evidence` adds 60 · T for the paths, 512 · E
up to 128 MiB for similarity, and 230 · shortlist for each of at most 24,000 queries. Its rehearsal
needs the weights and the step a second time.
"""

from kgmodels.config import EmbeddingConfig, EncoderConfig, MatrixEncoderConfig
from kgmodels.config.training import MOMENTS
from kgmodels.graph import GraphStats
from kgmodels.models.network import QUERIES_AT_ONCE
from kgmodels.models.scorer import Scorer

_FLOAT = 4
# A row that a step reads is held about this often: gathered, combined, and as their gradients.
_COPIES_PER_ROW = 8


def _copies_per_weight(config: EmbeddingConfig) -> int:
    """The weight, its gradient, the best so far, a running mean and the optimizer's moments."""
    return 3 + bool(config.averaging) + len(MOMENTS[config.optimizer])


def embedding_memory(config: EmbeddingConfig, scorer: Scorer, stats: GraphStats) -> dict[str, int]:
    weights = stats.entities * config.dim + 2 * stats.relations * scorer.relation_size
    weights += sum(layer.numel() for layer in scorer.parameters())
    queries = min(config.batch_size, 2 * stats.train)
    if isinstance(config, EncoderConfig):
        queries = min(2 * queries, QUERIES_AT_ONCE)
    rows = _COPIES_PER_ROW * 2 * queries * config.dim
    parts = {"dim": weights * _copies_per_weight(config)}
    if config.sampling == "all":
        parts["batch_size"] = rows + 2 * queries * stats.entities
    elif config.samples_per_fact:
        parts["negatives"] = rows + _COPIES_PER_ROW // 2 * queries * config.negatives * config.dim
    else:
        negatives = min(config.negatives, stats.entities)
        parts["batch_size"] = rows + _COPIES_PER_ROW * (queries + config.dim) * negatives
    return {setting: floats * _FLOAT for setting, floats in parts.items()}


def encoder_memory(config: EncoderConfig, stats: GraphStats) -> dict[str, int]:
    matrices = 4 * config.dim**2
    if isinstance(config, MatrixEncoderConfig):
        matrices = 2 * stats.relations * config.dim * config.block_size
    # Each distinct (relation, target) pair keeps a sum and a message: at most one pair an edge.
    edges = 2 * min(stats.train, config.message_facts or stats.train) * (1 - config.edge_dropout)
    messages = (2 * edges + _COPIES_PER_ROW * stats.entities) * config.dim
    parts = {
        "layers": matrices * _copies_per_weight(config),
        "message_facts": int(messages),
    }
    return {setting: config.layers * floats * _FLOAT for setting, floats in parts.items()}
