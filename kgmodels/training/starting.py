"""From a model's name and settings to its training, at the first step."""

from collections.abc import Sequence
from functools import partial

import torch

from kgmodels.catalogue import check_memory
from kgmodels.config import (
    EnsembleConfig,
    EvidenceConfig,
    RulesConfig,
    RunConfig,
    TrainingConfig,
    impossible,
)
from kgmodels.encoders.text import Cache
from kgmodels.environment import choose_device, total_memory
from kgmodels.evaluation.narrowing import check_selection
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel
from kgmodels.training.base import Setup, Training
from kgmodels.training.blending import BlendSearch
from kgmodels.training.inductive import InductiveTraining
from kgmodels.training.trainer import Trainer
from kgmodels.training.warm_start import check_compatible, inherited_triples, takes_weights
from kgmodels.training.weights import check_weights


def start_training(
    graph: Graph,
    model: str,
    config: RunConfig,
    device: str | torch.device = "auto",
    members: Sequence[TrainedModel] = (),
    cache: Cache | None = None,
    start_from: TrainedModel | None = None,
) -> Training:
    """`members` are the models of `config.needed_runs()`, in order.

    `start_from` is an earlier model whose weights take the place of random ones.
    """
    if len(members) != len(config.needed_runs()):
        reason = f"this run is built on {len(config.needed_runs())} models, but {len(members)} came"
        raise impossible("members", reason)
    records = [member.inherited for member in members if member.inherited is not None]
    inherited = sorted({triple for record in records for triple in record}) if records else None
    start_from = start_from if takes_weights(config) else None
    if start_from:
        check_compatible(model, config, start_from.name, start_from.config)
        inherited = inherited_triples(graph, start_from)
    check_selection(config, graph)
    check_weights(config, graph)
    chosen = choose_device(device)
    check_memory(model, config, graph.stats, total_memory(chosen))
    setup = Setup(model, graph, chosen, members, cache, start_from, inherited)
    if isinstance(config, RulesConfig):
        # Imported only now, because Numba is slow to load.
        from kgmodels.training.reranking.rules import RulesTraining

        return RulesTraining(setup, config)
    if graph.is_inductive:
        return InductiveTraining(setup, partial(_of_tables, config=config))
    return _of_tables(setup, config)


def _of_tables(setup: Setup, config: RunConfig) -> Training:
    if isinstance(config, EnsembleConfig):
        return BlendSearch(setup, config)
    if isinstance(config, EvidenceConfig):
        from kgmodels.training.reranking.training import EvidenceTraining

        return EvidenceTraining(setup, config)
    assert isinstance(config, TrainingConfig)
    return Trainer(setup, config)
