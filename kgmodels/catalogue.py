"""The models on offer, and the way from a recipe and overrides to a checked configuration."""

import functools
import importlib
import logging
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, Generic, TypeVar

import torch
from pydantic import ValidationError
from torch import Tensor

from kgmodels.config import DEFAULT_MODEL, RunConfig, models_named
from kgmodels.errors import CheckpointError, ConfigError, no_such
from kgmodels.graph import Graph, GraphStats
from kgmodels.module import Model

ENTRY_POINTS = "kgmodels.models"
# The graph, its queries and an epoch's order, which no setting lowers.
_BYTES_PER_FACT = 200

Config = TypeVar("Config", bound=RunConfig)
Settings = dict[str, Any]
Tensors = Mapping[str, Tensor]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """A named configuration, worked out from a graph's statistics."""

    description: str
    settings: Callable[[GraphStats], Settings]


@dataclass(frozen=True, kw_only=True)
class ModelEntry(ABC, Generic[Config]):
    """A model as the rest of the product sees it: the `MODEL` of a model's file."""

    name: str
    title: str
    summary: str
    paper: str
    config_class: type[Config]
    recipes: Mapping[str, Recipe]

    def config_class_for(self, settings: Mapping[str, object]) -> type[Config]:
        """One setting may bring others with it, as a decoder brings its own."""
        return self.config_class

    def check(self, config: Config, stats: GraphStats) -> None:
        """Refuse settings that are well formed but impossible for this model or graph."""

    def memory(self, config: Config, stats: GraphStats) -> dict[str, int]:
        """Bytes that training needs, under the name of the setting that lowers each part."""
        return {}

    @abstractmethod
    def restore(self, config: Config, graph: Graph, tensors: Tensors, details: Settings) -> Model:
        """The model whose `state_dict()` and `details()` these are."""


@functools.cache
def catalogue() -> dict[str, ModelEntry[Any]]:
    """This project's models, then those of installed packages, then any that were registered."""
    package = importlib.import_module("kgmodels.models")
    files = pkgutil.iter_modules(package.__path__, "kgmodels.models.")
    modules = [importlib.import_module(file.name) for file in files]
    found = {module.MODEL.name: module.MODEL for module in modules if hasattr(module, "MODEL")}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            entry = point.load()
            if not isinstance(entry, ModelEntry) or entry.name != point.name:
                raise TypeError(f"{point.value} must be a MODEL whose name is {point.name!r}")
            if found.setdefault(entry.name, entry) is not entry:
                raise ValueError("another model has that name")
        except Exception as error:  # Someone else's fault must not stop the other models.
            log.warning("The model %r is left out: %s", point.name, error)
    return found


def default_model(stats: GraphStats) -> str:
    """A table has no rows for the entities that an inductive dataset asks about."""
    return "rules" if stats.inference else DEFAULT_MODEL


def find_model(name: str) -> ModelEntry[Any]:
    if name not in catalogue():
        reason = no_such("model", name, catalogue())
        raise ConfigError(reason, {"model": reason})
    return catalogue()[name]


def read_config(model: str, settings: Mapping[str, object]) -> RunConfig:
    """From a whole configuration, as it was stored."""
    config: RunConfig = find_model(model).config_class_for(settings).model_validate(settings)
    return config


def resolve_config(
    model: str, recipe: str, overrides: Mapping[str, object], stats: GraphStats
) -> RunConfig:
    """Every setting of a run: the recipe's for a graph like this, then the overrides."""
    entry = find_model(model)
    if recipe not in entry.recipes:
        reason = no_such(f"{model} recipe", recipe, entry.recipes)
        raise ConfigError(reason, {"recipe": reason})
    settings = entry.recipes[recipe].settings(stats)
    config_class = entry.config_class_for({**settings, **overrides})
    implied = config_class.implied_by(overrides, settings)
    try:
        config: RunConfig = config_class.model_validate({**settings, **implied, **overrides})
        entry.check(config, stats)
    except ValidationError as error:
        raise _explain(error, model, config_class) from None
    return config


def check_memory(model: str, config: RunConfig, stats: GraphStats, available_bytes: int) -> None:
    parts = find_model(model).memory(config, stats)
    needed = sum(parts.values()) + stats.train * _BYTES_PER_FACT
    if needed > available_bytes:
        setting = max(parts, key=parts.__getitem__)
        reason = (
            f"This run needs about {needed / 1e9:,.1f} GB of memory and there are "
            f"{available_bytes / 1e9:,.1f} GB. Lower {setting}."
        )
        raise ConfigError(reason, {setting: reason})


def restore_model(graph: Graph, tensors: Tensors, metadata: Mapping[str, Any]) -> Model:
    """The model of this `state_dict()` and `metadata()`, ready to answer. Nothing is copied."""
    name, settings = metadata["model"], metadata["config"]
    for needed in sorted(models_named(name, settings) - catalogue().keys()):
        raise CheckpointError(
            f"These weights need the model {needed!r}, which is not installed here. Install the "
            "package that provides it, or give its class to kgmodels.register_model first."
        )
    entry = find_model(name)
    model = entry.restore(read_config(name, settings), graph, tensors, metadata["details"])
    model.name = name
    return model.eval().requires_grad_(False)


def copy_model(model: Model, graph: Graph, device: torch.device) -> Model:
    tensors = {key: value.to(device, copy=True) for key, value in model.state_dict().items()}
    return restore_model(graph, tensors, model.metadata())


def _explain(error: ValidationError, model: str, config_class: type[RunConfig]) -> ConfigError:
    fields = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else "config"
        if fault["type"] == "extra_forbidden":
            fields[name] = no_such(f"{model} setting", name, config_class.model_fields)
        else:
            fields[name] = fault["msg"]
    return ConfigError("; ".join(f"{name}: {text}" for name, text in fields.items()), fields)
