"""Moving a model onto a graph with the same train split, so that it can be measured there."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from kgmodels.catalogue import restore_model
from kgmodels.errors import ConfigError
from kgmodels.graph import Graph
from kgmodels.graph.inductive import merged, parts_of
from kgmodels.graph.wording import count
from kgmodels.lineage import Lineage
from kgmodels.model import TrainedModel
from kgmodels.models.tables import Tables
from kgmodels.serving import Serving

REMEDY = "Train it on the dataset's own splits, which `client.datasets.graph(dataset)` returns."


def check_splits(lineage: Lineage, graph: Graph) -> None:
    """Refuse weights that were not trained on this train split, or that saw what it holds out."""
    theirs, trained = lineage.graph, Lineage(lineage.graph, [])
    validated, ours = Lineage(replace(theirs, train=theirs.valid), []), _counterpart(theirs, graph)
    if leaks := int(lineage.has_seen(np.concatenate([graph.valid, graph.test]), graph).sum()):
        fault = f"was trained on {count(leaks, 'triple')} that the dataset holds out"
    elif extra := trained.beyond(ours):
        fault = f"was trained on {count(len(extra), 'triple')} that the dataset lacks, such as "
        fault += repr(extra[0])[:300]
    elif missed := int((~trained.has_seen(ours.train, ours)).sum()):
        fault = f"was trained without {count(missed, 'triple')} of the dataset's train split"
    elif leaks := int(validated.has_seen(graph.test, graph).sum()):
        fault = f"was validated on {count(leaks, 'triple')} of the dataset's test split"
    elif theirs.is_inductive and theirs.fingerprint != graph.fingerprint:
        fault = "was trained beside another inference graph, or other held-out triples"
    else:
        return
    raise ConfigError(f"This model {fault}, so its metrics would not compare. {REMEDY}")


def adopt(model: TrainedModel, graph: Graph) -> TrainedModel:
    """The model as if it had been trained on this very graph.

    Its refitted copy and its confidence come along only if valid and test are the same too.
    """
    check_splits(model.lineage, graph)
    module, own = model.module, model.module.graph
    ours = _counterpart(own, graph)
    if (own.entities.ids, own.relations.ids) == (ours.entities.ids, ours.relations.ids):
        tensors = module.state_dict()
        serving = model.serving if own.fingerprint == ours.fingerprint else Serving()
    elif isinstance(module, Tables):
        tensors, serving = renumbered(module, ours), Serving()
    else:
        raise ConfigError(f"This model knows other entities than the dataset has. {REMEDY}")
    moved = restore_model(ours, tensors, module.metadata())
    return TrainedModel(moved, model.inherited, graph, serving)


def _counterpart(theirs: Graph, graph: Graph) -> Graph:
    """Of an inductive dataset, tables learn from its training graph, and rules from both graphs."""
    if theirs.is_inductive or not graph.is_inductive:
        return graph
    if len(theirs.train) > len(graph.train):
        return merged(graph, [graph.train, graph.inference])
    return parts_of(graph).training


def renumbered(module: Tables, graph: Graph) -> dict[str, Tensor]:
    """Its `state_dict`, with a row for each of that graph's names."""
    rows = torch.from_numpy(module.graph.entities.positions(graph.entities.ids))
    directed = module.directed_rows(graph)
    entities, relations = module.entities[rows], module.relations[directed]
    relations[directed < 0] = 0
    # An entity that only valid or test names has no vector, and should take no answer's place.
    # Zero is neutral in a product, but by distance it is near every query.
    far = 5 * max(module.entities.abs().max(), module.relations.abs().max())
    entities[rows < 0] = far if module.scorer.measure.is_distance else 0
    return module.state_dict() | {"entities": entities, "relations": relations}
