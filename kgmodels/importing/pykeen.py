"""A model that PyKEEN holds in memory, as one of ours. No file of PyKEEN's is ever opened."""

from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from kgmodels.errors import ConfigError
from kgmodels.graph import Graph, Vocabulary
from kgmodels.importing.adopting import adopt
from kgmodels.importing.vectors import import_vectors
from kgmodels.model import TrainedModel

SCORES = {
    "TransEInteraction": "transe",
    "DistMultInteraction": "distmult",
    "ComplExInteraction": "complex",
    "RotatEInteraction": "rotate",
}


def from_pykeen(trained: Any, training: Any = None, *, graph: Graph | None = None) -> TrainedModel:
    """A TransE, DistMult, ComplEx or RotatE that ranks as PyKEEN's does.

    `trained` is what `pipeline` returns, or a model, with its triples factory as `training`.
    To evaluate it here, give a `graph` that has the same train split.
    """
    if training is None:
        trained, training = getattr(trained, "model", trained), getattr(trained, "training", None)
    if not hasattr(training, "entity_to_id"):
        raise ConfigError(
            "Give the result of PyKEEN's pipeline, or a model and the TriplesFactory that it was "
            "trained on. The names of the entities come from that."
        )
    interaction = getattr(trained, "interaction", None)
    if (name := SCORES.get(type(interaction).__name__)) is None:
        raise ConfigError(
            f"A {type(trained).__name__} cannot be imported. "
            "PyKEEN's TransE, DistMult, ComplEx and RotatE can."
        )
    if (trained.num_entities, trained.num_relations) != (
        training.num_entities,
        training.real_num_relations * (2 if trained.use_inverse_triples else 1),
    ):
        raise ConfigError("This model was not trained on these triples: their sizes differ.")

    own = _graph_of(training)
    entities, relations = _vectors(trained)
    # PyKEEN keeps each inverse right after its relation.
    directions = [relations[::2], relations[1::2]] if trained.use_inverse_triples else [relations]
    settings: dict[str, Any] = {"distance": "euclidean"} if name == "rotate" else {}
    if name == "transe":  # With `power_norm` it leaves out the root, which changes no rank.
        settings["norm"] = getattr(interaction, "p", None)
    model = import_vectors(
        own,
        name,
        dict(zip(own.entities.ids, entities, strict=True)),
        *(dict(zip(own.relations.ids, table, strict=True)) for table in directions),
        imported_from=f"PyKEEN {version('pykeen')}",
        **settings,
    )
    return adopt(model, graph) if graph else model


def _graph_of(training: Any) -> Graph:
    entities, relations = (
        Vocabulary([str(name) for name in sorted(numbers, key=numbers.get)])
        for numbers in (training.entity_to_id, training.relation_to_id)
    )
    train = np.unique(training.mapped_triples.cpu().numpy().astype(np.int64), axis=0)
    return Graph(entities, relations, train, train[:0], train[:0])


@torch.no_grad()
def _vectors(model: Any) -> list[torch.Tensor]:
    """As its score reads them: after any normalizer, and with no dropout."""
    was_training = model.training
    model.eval()
    try:
        tables = model.entity_representations, model.relation_representations
        return [table[0](indices=None).cpu() for table in tables]
    finally:
        model.train(was_training)
