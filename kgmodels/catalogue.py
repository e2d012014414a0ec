"""The models on offer, and the way from a recipe and overrides to a checked configuration."""

from __future__ import annotations

import difflib
import functools
import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pydantic import ValidationError

import kgmodels.models
from kgmodels.config import RunConfig
from kgmodels.errors import ConfigError
from kgmodels.graph import GraphStats

if TYPE_CHECKING:
    from torch import Tensor

    from kgmodels.prediction.rankers import Ranker
    from kgmodels.training.base import Setup, Training

DEFAULT_MODEL = "evidence"
# The graph, its queries and an epoch's order, which no setting lowers.
_BYTES_PER_FACT = 200

Config = TypeVar("Config", bound=RunConfig)
Settings = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """A named configuration, worked out from a graph's statistics."""

    description: str
    settings: Callable[[GraphStats], Settings]


@dataclass(frozen=True, kw_only=True)
class ModelEntry(ABC, Generic[Config]):
    """A model as the rest of the product sees it. Each file of `kgmodels.models` may hold one."""

    name: str
    title: str
    summary: str
    paper: str
    config_class: type[Config]
    recipes: Mapping[str, Recipe]

    @abstractmethod
    def check(self, config: Config, stats: GraphStats) -> None:
        """Refuse settings that are well formed but impossible for this model or graph."""

    @abstractmethod
    def memory(self, config: Config, stats: GraphStats) -> dict[str, int]:
        """Bytes that training needs, under the name of the setting that lowers each part."""

    @abstractmethod
    def start(self, config: Config, setup: Setup) -> Training:
        """A training at its first step."""

    @abstractmethod
    def restore(self, config: Config, tensors: Mapping[str, Tensor], details: Settings) -> Ranker:
        """The ranker whose `tensors()` and `details()` these are."""


@functools.cache
def catalogue() -> dict[str, ModelEntry[Any]]:
    modules = (
        importlib.import_module(f"kgmodels.models.{found.name}")
        for found in pkgutil.iter_modules(kgmodels.models.__path__)
    )
    return {module.MODEL.name: module.MODEL for module in modules if hasattr(module, "MODEL")}


def find_model(name: str) -> ModelEntry[Any]:
    if name not in catalogue():
        reason = _unknown("model", name, catalogue())
        raise ConfigError(reason, {"model": reason})
    return catalogue()[name]


def resolve_config(
    model: str, recipe: str, overrides: Mapping[str, object], stats: GraphStats
) -> RunConfig:
    """Every setting of a run: the recipe's for a graph like this, then the overrides."""
    entry = find_model(model)
    if recipe not in entry.recipes:
        reason = _unknown(f"{model} recipe", recipe, entry.recipes)
        raise ConfigError(reason, {"recipe": reason})
    settings = entry.recipes[recipe].settings(stats)
    implied = entry.config_class.implied_by(overrides, settings)
    try:
        config: RunConfig = entry.config_class.model_validate({**settings, **implied, **overrides})
    except ValidationError as error:
        raise _explain(error, entry) from None
    entry.check(config, stats)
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


def _explain(error: ValidationError, entry: ModelEntry[Any]) -> ConfigError:
    fields = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else "config"
        if fault["type"] == "extra_forbidden":
            fields[name] = _unknown(f"{entry.name} setting", name, entry.config_class.model_fields)
        else:
            fields[name] = fault["msg"]
    return ConfigError("; ".join(f"{name}: {text}" for name, text in fields.items()), fields)


def _unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    near = difflib.get_close_matches(name.lower(), list(choices), n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    return f"There is no {kind} {name!r}.{hint} Choose from: {', '.join(choices)}."
