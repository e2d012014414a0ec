"""Spaces and outcomes in Optuna's terms. Its studies live in memory, for one question each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from kgmodels.catalogue import Settings
from kgmodels.sweeps.search import Point
from kgmodels.sweeps.spaces import Dimension, Range, Space

optuna.logging.set_verbosity(optuna.logging.WARNING)  # It would announce every study.


@dataclass(frozen=True)
class Outcome:
    point: Point
    valid_mrr: float | None
    """None while it is not known. Of a pruned trial, the best it had reached."""
    stopped_at: int | None = None
    """How many rungs it had come to, if it was pruned. A failed trial has 0, and an MRR of 0."""

    @property
    def merit(self) -> tuple[float, float]:
        """Sorts as TPE does: finished above pruned, and pruned later above pruned earlier.

        A pruned trial's MRR is from early in its curve, so it is never compared with a final one.
        """
        return math.inf if self.stopped_at is None else self.stopped_at, self.valid_mrr or 0.0


def ask(space: Space, outcomes: Sequence[Outcome], sampler: BaseSampler) -> Settings:
    study = study_of((as_trial(outcome, space) for outcome in outcomes), sampler)
    drawn = study.ask(_distributions(space)).params
    return {name: _value(dimension, drawn[name]) for name, dimension in space.items()}


def study_of(trials: Iterable[FrozenTrial], sampler: BaseSampler | None = None) -> optuna.Study:
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(trials)
    return study


def as_trial(outcome: Outcome, space: Space) -> FrozenTrial:
    """`space` may hold `model`, beside settings."""
    values = outcome.point.params | {"model": outcome.point.model}
    state, reported = TrialState.COMPLETE, {}
    if outcome.valid_mrr is None:
        # TPE keeps away from running trials, so that workers do not try the same spot.
        state = TrialState.RUNNING
    elif outcome.stopped_at is not None:
        # Failed ones too: TPE ignores the state FAIL, and would go back to the same spot.
        state, reported = TrialState.PRUNED, {outcome.stopped_at: outcome.valid_mrr}
    return optuna.create_trial(
        state=state,
        value=outcome.valid_mrr,
        intermediate_values=reported,
        params={
            name: values[name] if isinstance(dimension, Range) else dimension.index(values[name])
            for name, dimension in space.items()
        },
        distributions=_distributions(space),
    )


def _distributions(space: Space) -> dict[str, BaseDistribution]:
    return {name: _distribution(dimension) for name, dimension in space.items()}


def _distribution(dimension: Dimension) -> BaseDistribution:
    if not isinstance(dimension, Range):
        # By position, since a choice may be a list, such as an ensemble's members.
        return CategoricalDistribution(range(len(dimension)))
    if isinstance(dimension.low, int):
        return IntDistribution(dimension.low, int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)


def _value(dimension: Dimension, drawn: Any) -> Any:
    if not isinstance(dimension, Range):
        return dimension[drawn]
    if isinstance(drawn, int):
        return drawn
    # Three digits can be read and typed again. A narrow range keeps them all.
    short = float(f"{drawn:.3g}")
    narrow = dimension.high < 1.5 * dimension.low
    return drawn if narrow or not dimension.low <= short <= dimension.high else short
