"""A plan applied to one graph: each model's space, and the run that a point in it stands for."""

import json
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

from kgmodels.catalogue import Settings, check_memory, find_model, resolve_config
from kgmodels.config import RunConfig, impossible
from kgmodels.errors import ConfigError
from kgmodels.graph import GraphStats
from kgmodels.sweeps.plan import MOST_TRIALS, USUAL_TRIALS, SweepPlan
from kgmodels.sweeps.spaces import (
    Range,
    Space,
    as_grid,
    built_in_space,
    choices_or_ends,
    every_value,
    size,
)

_TRIES_PER_VALUE = 30


@dataclass(frozen=True)
class Point:
    """One configuration: a model, and a value for each setting of its space."""

    model: str
    params: Settings

    @property
    def key(self) -> str:
        return json.dumps([self.model, self.params], sort_keys=True)


@dataclass(frozen=True)
class Search:
    plan: SweepPlan
    stats: GraphStats
    spaces: Mapping[str, Space]

    @classmethod
    def prepare(cls, plan: SweepPlan, stats: GraphStats, memory: int | None = None) -> Self:
        """Refuse at once what would only fail trial after trial. `memory` is a worker's."""
        draft = cls(plan, stats, {})
        settings = {name for model in plan.models for name in _settings_of(model, plan)}
        for name in sorted({*plan.config, *(plan.space or {})} - settings):
            resolve_config(plan.models[0], plan.recipe, {name: None}, stats)  # Names the nearest.
        spaces = {model: draft._checked(model, memory) for model in plan.models}
        search = cls(plan, stats, spaces)
        if plan.uses_built_in_space and search.size == 1:
            raise impossible("space", f"is needed, as {plan.models[0]} has nothing built in to try")
        if search.size > 1 and not stats.valid:
            raise impossible("dataset", "has no validation triples, which a sweep chooses by")
        return search

    @property
    def size(self) -> float:
        return sum(map(size, self.spaces.values()))

    def trial_count(self) -> int:
        plan, most = self.plan, MOST_TRIALS // self.plan.repeats
        possible = sum(map(self.allows, self.grid())) or self.size
        if plan.trials and plan.trials > possible * plan.repeats:
            reason = f"this space has room for {possible * plan.repeats}; leave it out, or widen it"
            raise impossible("trials", reason)
        if plan.sampler == "grid" and possible > most and not (plan.trials or plan.seconds):
            raise impossible(
                "space", f"makes over {MOST_TRIALS:,} trials; narrow it, or give trials or seconds"
            )
        wanted = most if plan.seconds or plan.sampler == "grid" else min(most, USUAL_TRIALS)
        return plan.trials or int(min(possible, wanted)) * plan.repeats

    def grid(self) -> Iterator[Point]:
        """Every point in order, or none if no sweep could try them all."""
        for model, space in self.spaces.items() if self.size <= MOST_TRIALS else ():
            for values in product(*map(every_value, space.values())):
                yield Point(model, dict(zip(space, values, strict=True)))

    def centre(self, model: str) -> Point:
        """The recipe's own values."""
        settings = self.config(Point(model, {})).model_dump(mode="json")
        return Point(model, {name: settings[name] for name in self.spaces[model]})

    def overrides(self, point: Point, seed: int | None = None) -> Settings:
        shared = self._applicable(self.plan.config, point.model)
        return shared | point.params | ({} if seed is None else {"seed": seed})

    def config(self, point: Point, seed: int | None = None) -> RunConfig:
        return resolve_config(
            point.model, self.plan.recipe, self.overrides(point, seed), self.stats
        )

    def allows(self, point: Point) -> bool:
        """Values that are possible one by one may be impossible together."""
        with suppress(ConfigError):
            self.config(point)
            return True
        return False

    def _checked(self, model: str, memory: int | None) -> Space:
        """The model's space, with each value of the type that its setting has."""
        space = self._applicable(self.plan.space or {}, model)
        if self.plan.uses_built_in_space:
            centre = self.config(Point(model, {}))
            around = built_in_space(centre)
            space = {name: around[name] for name in around if name not in self.plan.config}
            if self.plan.sampler == "grid":
                space = as_grid(space, centre)
        self._example(model, space, {}, memory)
        checked: Space = {}
        for name, dimension in space.items():
            examples = (
                self._example(model, space, {name: v}, memory) for v in choices_or_ends(dimension)
            )
            values = [example[name] for example in examples]
            if not isinstance(dimension, Range):
                checked[name] = [v for index, v in enumerate(values) if v not in values[:index]]
            elif type(values[0]) in (int, float):
                checked[name] = Range(low=values[0], high=values[1], log=dimension.log)
            else:
                raise impossible(name, "is not a number; give it a list of values")
        return checked

    def _example(self, model: str, space: Space, held: Settings, memory: int | None) -> Settings:
        """Every setting of some possible run that has the `held` values."""
        pick = random.Random(0).choice
        for _ in range(_TRIES_PER_VALUE):
            point = Point(
                model, {name: pick(choices_or_ends(space[name])) for name in space} | held
            )
            if self.allows(point):
                break
        config = self.config(point)
        if memory is not None:
            check_memory(model, config, self.stats, memory)
        return config.model_dump(mode="json")

    def _applicable(self, by_setting: Mapping[str, Any], model: str) -> Settings:
        """Of several models, each takes the settings that it has."""
        known = _settings_of(model, self.plan)
        return {name: value for name, value in by_setting.items() if name in known}


def _settings_of(model: str, plan: SweepPlan) -> list[str]:
    entry = find_model(model)
    return list(entry.config_class_for(plan.config).model_fields)
