"""Choosing the next point. Each choice rebuilds an Optuna study from the trials so far."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain

from optuna.samplers import BaseSampler, RandomSampler, TPESampler

from kgmodels.sweeps.search import Point, Search
from kgmodels.sweeps.studies import Outcome, ask

_RANDOM_START = 10
"""Results that TPE waits for, shared among the models."""
_REDRAWS = 200


def propose(search: Search, outcomes: Sequence[Outcome], number: int) -> Point | None:
    """A possible point that has not been tried, if one is left. `number` seeds the draws."""
    plan, tried = search.plan, {outcome.point.key for outcome in outcomes}
    # The recipe goes first, so that no sweep ends worse than a plain run.
    centres = map(search.centre, search.spaces) if plan.uses_built_in_space else ()
    whole_grid = plan.sampler == "grid" and not (plan.trials or plan.seconds)
    drawn = () if whole_grid else _draws(search, outcomes, number)
    candidates = chain(centres, drawn, search.grid())
    return next((p for p in candidates if p.key not in tried and search.allows(p)), None)


def _draws(search: Search, outcomes: Sequence[Outcome], number: int) -> Iterator[Point]:
    seed = random.Random(f"{search.plan.sampler_seed} {number}").getrandbits(32)
    if search.plan.sampler == "tpe":
        start = max(4, _RANDOM_START // len(search.spaces))
        yield _draw(search, outcomes, TPESampler(seed=seed, n_startup_trials=start))
    evenly = RandomSampler(seed)
    for _ in range(_REDRAWS):
        yield _draw(search, (), evenly)


def _draw(search: Search, outcomes: Sequence[Outcome], sampler: BaseSampler) -> Point:
    """First the model, then its settings from that model's trials alone."""
    model = ask({"model": list(search.spaces)}, outcomes, sampler)["model"]
    its_own = [outcome for outcome in outcomes if outcome.point.model == model]
    return Point(model, ask(search.spaces[model], its_own, sampler))
