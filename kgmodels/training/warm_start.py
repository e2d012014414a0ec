"""Starting a run from an earlier model's weights, matched by name."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import numpy as np
import torch
from numpy.typing import NDArray

from kgmodels.catalogue import Settings, find_model, resolve_config
from kgmodels.config import EmbeddingConfig, EncoderConfig, RunConfig, impossible
from kgmodels.encoders.table import Table
from kgmodels.graph import Graph, GraphStats, Triples
from kgmodels.graph.keys import TripleKeys, among
from kgmodels.graph.wording import count
from kgmodels.model import NamedTriples, TrainedModel
from kgmodels.prediction.rankers import Embeddings
from kgmodels.queries import both_directions
from kgmodels.training.network import Network

EPOCH_SHARE = 0.15
"""Of the recipe's epochs. The earlier weights are already near the end of a whole run."""

ADAGRAD_RATE_SHARE = 0.4
"""Of the recipe's rate. Adagrad's steps start large again, and would undo what was learned."""

ROUNDS = 3
"""How many steps away from the earlier graph a new entity may be and still start from it."""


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
    if graph.entities.positions(model.graph.entities.ids).max() < 0:
        raise impossible("start_from", "that run's graph shares no entity with this one")
    if leaks := int(was_seen(np.concatenate([graph.valid, graph.test]), graph, model).sum()):
        raise impossible(
            "start_from",
            f"those weights were trained on {count(leaks, 'triple')} that this graph holds out, "
            "so its metrics would be too good. Train afresh, or make the graph by updating the "
            "earlier one, which keeps every triple in its split",
        )
    earlier = model.graph
    beyond = ~_among(_seen_by(model, graph), graph.train, graph)
    of_train, of_inherited = np.split(beyond, [len(earlier.train)])
    dropped = replace(earlier, train=earlier.train[of_train]).named("train")
    return [*dropped, *compress(model.inherited or (), of_inherited)]


def was_seen(triples: Triples, graph: Graph, model: TrainedModel) -> NDArray[np.bool_]:
    """Which of this graph's triples the model's weights, or their forebears, were trained on."""
    seen = _seen_by(model, graph)
    return _among(triples, seen[(seen >= 0).all(axis=1)], graph)


def _seen_by(model: TrainedModel, graph: Graph) -> Triples:
    """Its train and then what it inherited, numbered by `graph`, with -1 for a missing name."""
    earlier, columns = model.graph, []
    for role, names in enumerate(("entities", "relations", "entities")):
        positions = getattr(graph, names).positions
        of_train = positions(getattr(earlier, names).ids)[earlier.train[:, role]]
        of_inherited = positions([triple[role] for triple in model.inherited or ()])
        columns.append(np.concatenate([of_train, of_inherited]))
    return np.stack(columns, 1)


def _among(triples: Triples, others: Triples, graph: Graph) -> NDArray[np.bool_]:
    coder = TripleKeys(len(graph.entities), len(graph.relations))
    found = among(coder.of(triples), coder.distinct(others))
    return np.asarray(found & (triples.min(axis=1) >= 0))


@torch.no_grad()
def copy_weights(graph: Graph, model: TrainedModel, network: Network) -> None:
    """New relations keep their random start, and new entities get one from their neighbours."""
    earlier, source, encoder = model.graph, model.ranker.base, network.encoder
    assert isinstance(source, Embeddings)
    assert isinstance(encoder, Table)
    entities, relations = encoder.vectors, network.relations
    device = entities.device
    entity_rows = torch.from_numpy(earlier.entities.positions(graph.entities.ids)).to(device)
    forward = torch.from_numpy(earlier.relations.positions(graph.relations.ids)).to(device)
    relation_rows = torch.cat([forward, forward + len(earlier.relations)])
    old_entities, old_relations = entity_rows >= 0, (forward >= 0).repeat(2)
    directed = source.relations.to(device)[relation_rows]
    entities[old_entities] = source.entities.to(device)[entity_rows[old_entities]]
    stored = old_relations[: len(relations)]
    relations[stored] = directed[: len(relations)][stored]

    facts = torch.from_numpy(np.stack(both_directions(graph.train, len(forward)))).to(device)
    placed = old_entities.clone()
    for _ in range(ROUNDS):
        usable = placed[facts[0]] & old_relations[facts[1]] & ~placed[facts[2]]
        anchors, asked, answers = facts[:, usable]
        if not len(answers):
            break
        # A new entity starts as the answer that its known neighbours would have predicted.
        queries = source.scorer.queries(entities[anchors], directed, asked)
        newcomers, places, counts = answers.unique(return_inverse=True, return_counts=True)
        means = queries.new_zeros(len(newcomers), queries.shape[1]).index_add_(0, places, queries)
        means /= counts[:, None]
        if not source.scorer.measure.is_distance:
            length = entities[old_entities].norm(dim=1).median()
            means = torch.nn.functional.normalize(means) * length
        entities[newcomers], placed[newcomers] = means, True
