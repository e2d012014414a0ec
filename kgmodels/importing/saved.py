"""A saved model that somebody else has sent, which may be damaged in any way."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch

from kgmodels.catalogue import read_config
from kgmodels.checkpoint import FORMAT_VERSION
from kgmodels.config import RunConfig
from kgmodels.errors import CheckpointError, ConfigError
from kgmodels.graph import Graph
from kgmodels.importing.adopting import adopt, check_splits
from kgmodels.lineage import Lineage
from kgmodels.model import TrainedModel, load_model

_DAMAGE = (AttributeError, CheckpointError, LookupError, RuntimeError, TypeError, ValueError)


@dataclass(frozen=True)
class Description:
    model: str
    config: RunConfig
    imported_from: str | None


def describe_saved(folder: Path, graph: Graph) -> Description:
    """What it says it is, if it suits this graph. No weights are read, and nothing is built."""
    with _refusing_damage(folder):
        metadata = json.loads((folder / "model.json").read_bytes())
        if metadata["format_version"] > FORMAT_VERSION:
            raise ConfigError("A newer kgmodels saved this model. Upgrade the service.")
        config = read_config(metadata["model"], metadata["config"])
        check_splits(Lineage(Graph.load(folder), []), graph)
        if metadata.get("bound") and not graph.is_inductive:  # There, every model is.
            raise ConfigError(
                "This model answers from other facts than it was trained on. Publish it as it "
                "was before `bind` or `with_facts`, and add those facts to the dataset."
            )
        return Description(metadata["model"], config, metadata["details"].get("imported_from"))


def adopt_saved(folder: Path, graph: Graph) -> TrainedModel:
    """The model on this graph, once it has shown that it can answer."""
    with _refusing_damage(folder):
        model = adopt(load_model(folder, bound=False), graph)
        entities, relations = model.graph.entities.ids, model.graph.relations.ids
        corners = torch.tensor([[0, len(entities) - 1], [0, 2 * len(relations) - 1]])
        for ranker in (model.ranker, model.predictor.ranker):
            scores = ranker.scores(*corners)
            if scores.shape != (2, len(entities)) or not scores.isfinite().all():
                raise ValueError("it does not give each entity a finite score")
        model.predict(entities[0], relations[0], novel=True)
    return model


@contextmanager
def _refusing_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = " ".join(str(error).replace(str(folder), "it").split())[:300]
        raise ConfigError(f"This model is damaged: {cause}. Save or export it again.") from error
