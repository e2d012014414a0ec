"""Models from outside this project: any module as a catalogue entry, or a notebook's class."""

import inspect
from dataclasses import dataclass
from typing import Any, get_type_hints

from torch import Generator

from kgmodels.catalogue import ModelEntry, Settings, Tensors, catalogue
from kgmodels.checkpoint import load_weights
from kgmodels.config import TrainingConfig, impossible
from kgmodels.encoders.text import Cache
from kgmodels.graph import Graph, GraphStats
from kgmodels.models.defaults import MODULE_RECIPE, layers_recipe
from kgmodels.models.embedding import ScoringModel
from kgmodels.models.scorer import Scorer
from kgmodels.module import Model
from kgmodels.randomness import global_seed

# The scores, their softmax, and the gradients of both, in float32.
_BYTES_PER_SCORE = 16

Definition = ModelEntry[Any] | type[Scorer] | type[Model]

_registered: set[str] = set()


@dataclass(frozen=True, kw_only=True)
class ModuleModel(ModelEntry[TrainingConfig]):
    """Any subclass of `Model`, trained by autograd on its own `loss`."""

    module: type[Model]
    config_class: type[TrainingConfig] = TrainingConfig

    def memory(self, config: TrainingConfig, stats: GraphStats) -> dict[str, int]:
        queries = min(config.batch_size, 2 * stats.train)
        return {"batch_size": queries * stats.entities * _BYTES_PER_SCORE}

    def build(
        self, config: TrainingConfig, graph: Graph, generator: Generator, cache: Cache | None
    ) -> Model:
        return self._new(config, graph).to(generator.device)

    def restore(
        self, config: TrainingConfig, graph: Graph, tensors: Tensors, details: Settings
    ) -> Model:
        model = self._new(config, graph).to(next(iter(tensors.values())).device)
        load_weights(model, tensors)
        return model

    def _new(self, config: TrainingConfig, graph: Graph) -> Model:
        with global_seed(config.seed):
            return self.module(config, graph)


def register_model(definition: Definition) -> str:
    """Put a `Scorer` class, a `Model` class or a `MODEL` into this process's catalogue.

    Returns its name: for a class, its own in lower case. Registering it again replaces it.
    """
    for name, known in catalogue().items():
        if definition in (known, getattr(known, "scorer", None), getattr(known, "module", None)):
            return name
    entry = definition if isinstance(definition, ModelEntry) else _entry_for(definition)
    if entry.name in catalogue().keys() - _registered:
        raise impossible("model", f"{entry.name!r} is an installed model's name; choose another")
    _registered.add(entry.name)
    catalogue()[entry.name] = entry
    return entry.name


def _entry_for(kind: object) -> ModelEntry[Any]:
    if not (isinstance(kind, type) and issubclass(kind, Scorer | Model)):
        raise impossible("model", "must be a name, or a subclass of kgmodels.Scorer or .Model")
    title = kind.__name__
    about: dict[str, Any] = {"name": title.lower(), "title": title, "paper": ""}
    about["summary"] = inspect.cleandoc(kind.__doc__ or "").partition("\n")[0]
    if config_class := get_type_hints(kind).get("config"):
        about["config_class"] = config_class
    if issubclass(kind, Scorer):
        return ScoringModel(**about, scorer=kind, recipes={"default": layers_recipe()})
    return ModuleModel(**about, module=kind, recipes={"default": MODULE_RECIPE})
