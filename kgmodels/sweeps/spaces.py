"""What a sweep may try: for each setting, a list of values or a range."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, Discriminator, Field, Tag, model_validator

from kgmodels.config import (
    EmbeddingConfig,
    EncoderConfig,
    EvidenceConfig,
    PathConfig,
    RulesConfig,
    RunConfig,
    TrainingConfig,
)

Bound = Annotated[int, Field(ge=0, le=2**53)] | Annotated[float, Field(ge=0, le=1e30)]


class Range(BaseModel, extra="forbid", frozen=True, use_attribute_docstrings=True):
    """Numbers from `low` to `high`, both included; whole ones if the setting takes no others."""

    low: Bound
    high: Bound
    log: bool = False
    """Draw evenly on a logarithmic scale, as suits rates and weights."""

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if self.low >= self.high:
            raise ValueError("a range's low must be below its high; for one value, use config")
        if self.log and self.low == 0:
            raise ValueError("a logarithmic range must start above 0")
        return self


def _kind(dimension: object) -> str:
    return "range" if isinstance(dimension, dict | Range) else "choices"


Choices = Annotated[list[Any], Field(min_length=1, max_length=100)]
Dimension = Annotated[
    Annotated[Range, Tag("range")] | Annotated[Choices, Tag("choices")], Discriminator(_kind)
]
Space = dict[str, Dimension]


def size(space: Space) -> float:
    """How many configurations a space holds. A range of real numbers makes it endless."""
    return math.prod(float(len(every_value(d)) or math.inf) for d in space.values())


def every_value(dimension: Dimension) -> Sequence[Any]:
    """Empty for a range of real numbers."""
    if not isinstance(dimension, Range):
        return dimension
    low, high = dimension.low, dimension.high
    return range(low, int(high) + 1) if isinstance(low, int) else ()


def choices_or_ends(dimension: Dimension) -> list[Any]:
    """A list's values, or a range's ends."""
    return [dimension.low, dimension.high] if isinstance(dimension, Range) else dimension


def built_in_space(centre: RunConfig) -> Space:
    """A space around one configuration, which it includes. What matters most comes first.

    It follows from the settings alone, so a new model needs no entry here. `dim` and `epochs` are
    left out: more is nearly always better, so they are a budget and not a choice.
    """
    is_built_on_a_run = isinstance(centre, EvidenceConfig) and bool(centre.base_run)
    if isinstance(centre, PathConfig) and (is_built_on_a_run or isinstance(centre, RulesConfig)):
        return {
            "path_budget": _around(centre.path_budget, 4, least=10, most=200_000),
            "shortlist": _around(centre.shortlist, 2, least=6, most=1000),
            **({"rehearsal": [True, False]} if is_built_on_a_run else {}),
            "direct_links": [True, False],
        }
    if not isinstance(centre, TrainingConfig):
        return {}
    space: Space = {"learning_rate": _around(centre.learning_rate, 3)}
    if not isinstance(centre, EmbeddingConfig):
        return space | {"damping": _near(centre.damping, 0.3)}
    if centre.regularization:
        space["regularization"] = _around(centre.regularization, 5)
    if centre.loss != "softmax" and centre.margin:
        space["margin"] = _around(centre.margin, 4)
    space["dropout"] = _near(centre.dropout, 0.2)
    if centre.relation_prediction:
        space["relation_prediction"] = _around(centre.relation_prediction, 4)
    if isinstance(centre, EncoderConfig):
        space["edge_dropout"] = _near(centre.edge_dropout, 0.3)
    elif not centre.samples_per_fact:
        space["damping"] = _near(centre.damping, 0.3)
    if centre.init == "normal" and centre.init_scale:
        space["init_scale"] = _around(centre.init_scale, 4)
    return space


def as_grid(space: Space, centre: RunConfig) -> Space:
    """Of a built-in space, the two settings that matter most, each at its centre and its ends."""
    return {
        name: [getattr(centre, name), *choices_or_ends(space[name])] for name in list(space)[:2]
    }


def _around(centre: float, factor: float, least: float = 0, most: float = 1e30) -> Range:
    low, high = (type(centre)(float(f"{end:.2g}")) for end in (centre / factor, centre * factor))
    return Range(low=max(least, low), high=min(most, high), log=True)


def _near(share: float, reach: float) -> Range:
    high = max(share, min(0.9, round(share + reach, 2)))
    return Range(low=max(0.0, round(share - reach, 2)), high=high)
