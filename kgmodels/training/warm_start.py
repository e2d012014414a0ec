"""Starting a run from an earlier model's weights, matched by name."""

import math
from collections.abc import Mapping
from typing import cast

import numpy as np
import torch

from kgmodels.catalogue import Settings, copy_model, find_model, resolve_config
from kgmodels.config import EmbeddingConfig, EncoderConfig, RulesConfig, RunConfig, impossible
from kgmodels.encoders.table import Table
from kgmodels.graph import Graph, GraphStats
from kgmodels.graph.wording import count
from kgmodels.lineage import NamedTriples
from kgmodels.model import TrainedModel
from kgmodels.models.network import Network
from kgmodels.models.tables import Tables
from kgmodels.module import Model

EPOCH_SHARE = 0.15
"""Of the recipe's epochs. The earlier weights are already near the end of a whole run."""

ADAGRAD_RATE_SHARE = 0.4
"""Of the recipe's rate. Adagrad's steps start large again, and would undo what was learned."""


def takes_weights(config: RunConfig) -> bool:
    """A rules model keeps nothing that is worth starting from. It takes the settings alone."""
    return not isinstance(config, RulesConfig)


def warm_config(
    model: str,
    recipe: str,
    overrides: Mapping[str, object],
    stats: GraphStats,
    earlier_model: str,
    earlier: RunConfig,
) -> RunConfig:
    """The earlier run's settings with fewer epochs and smaller steps, then the overrides."""
    check_compatible(model, earlier, earlier_model, earlier)
    if not takes_weights(earlier):
        return resolve_config(model, recipe, {**earlier.model_dump(), **overrides}, stats)
    fresh = resolve_config(model, recipe, {}, stats).model_dump()
    inherited = earlier.model_dump() | {"epochs": math.ceil(EPOCH_SHARE * fresh["epochs"])}
    if inherited["optimizer"] == fresh["optimizer"] == "adagrad":
        inherited["learning_rate"] = min(inherited["learning_rate"], _gentle(fresh))
    implied = find_model(model).config_class.implied_by(overrides, inherited)
    config = resolve_config(model, recipe, {**inherited, **implied, **overrides}, stats)
    check_compatible(model, config, earlier_model, earlier)
    return config


def cold_config(model: str, warm: RunConfig, stats: GraphStats) -> RunConfig:
    """A warm run's settings with the epochs and steps that random weights would need."""
    fresh, settings = resolve_config(model, "default", {}, stats).model_dump(), warm.model_dump()
    epochs = max(warm.epochs, min(fresh["epochs"], math.ceil(warm.epochs / EPOCH_SHARE)))
    changes = {"epochs": epochs}
    if settings["optimizer"] == "adagrad" and settings["learning_rate"] == _gentle(fresh):
        changes["learning_rate"] = fresh["learning_rate"]
    return warm.model_copy(update=changes)


def _gentle(fresh: Settings) -> float:
    return float(f"{ADAGRAD_RATE_SHARE * fresh['learning_rate']:.2g}")


def check_compatible(model: str, config: RunConfig, earlier_model: str, earlier: RunConfig) -> None:
    if model != earlier_model:
        raise impossible("start_from", f"that run is {earlier_model}, so it cannot start {model}")
    if not takes_weights(config):
        return
    if not isinstance(config, EmbeddingConfig) or isinstance(config, EncoderConfig):
        raise impossible(
            "start_from", f"{model} keeps no table of entity vectors to start from; train it afresh"
        )
    if earlier.needed_runs() or config.needed_runs():
        raise impossible("start_from", "a run that is built on other runs trains no vectors itself")
    if isinstance(earlier, EmbeddingConfig) and config.dim != earlier.dim:
        raise impossible("dim", f"must be {earlier.dim}, as in the run to start from")


def inherited_triples(graph: Graph, model: TrainedModel) -> NamedTriples:
    """What the earlier weights were trained on, beyond this graph's train split.

    Refuses weights that have seen this graph's valid or test. The result goes with the new model,
    by name, so that the check still holds if a triple, its relation or one of its entities is
    removed in one version and returns in a later one.
    """
    if graph.entities.positions(model.module.graph.entities.ids).max() < 0:
        raise impossible("start_from", "that run's graph shares no entity with this one")
    held_out = np.concatenate([graph.valid, graph.test])
    if leaks := int(model.lineage.has_seen(held_out, graph).sum()):
        raise impossible(
            "start_from",
            f"those weights were trained on {count(leaks, 'triple')} that this graph holds out, "
            "so its metrics would be too good. Train afresh, or make the graph by updating the "
            "earlier one, which keeps every triple in its split",
        )
    return model.lineage.beyond(graph)


@torch.no_grad()
def copy_weights(graph: Graph, earlier: Model, network: Network | Model) -> None:
    """New relations keep their random start, and new entities get one from their neighbours."""
    if isinstance(network, Model):
        network.load_state_dict(earlier.state_dict())
        return
    source = next(part for part in earlier.modules() if isinstance(part, Tables))
    if source.device != network.relations.device:
        source = cast(Tables, copy_model(source, source.graph, network.relations.device))
    assert isinstance(network.encoder, Table)
    source.fill(network.encoder.vectors, graph)
    rows = source.directed_rows(graph)[: len(network.relations)]
    network.relations[rows >= 0] = source.relations[rows[rows >= 0]]
    try:
        network.scorer.load_state_dict(source.scorer.state_dict())
    except RuntimeError:
        raise impossible("start_from", "that run's layers have other sizes than these") from None
