"""A sweep as it is asked for. The REST schema and the command line's checks derive from this."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kgmodels.config import DEFAULT_MODEL, impossible
from kgmodels.config.run import SELECTION
from kgmodels.sweeps.spaces import Range, Space, every_value

USUAL_TRIALS = 30
MOST_TRIALS = 1000
MOST_SEEDS = 100
RUN_SETTINGS = ("base_run", "members")
"""The settings whose value is a run, or a list of runs."""

Sampler = Literal["tpe", "random", "grid"]
Seed = Annotated[int, Field(ge=0, le=2**53)]


class SweepPlan(BaseModel):
    """What to try, how to choose, and when to stop."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    model: str | Annotated[list[str], Field(min_length=1, max_length=32)] = DEFAULT_MODEL
    """One model, or several to choose between."""
    recipe: str = "default"
    """Gives every setting that is neither fixed nor searched."""
    config: dict[str, Any] = {}
    """Settings that every trial shares. They override the recipe's, and are not searched."""
    space: Space | None = Field(None, max_length=32)
    """For each setting to search, a list of values or `{low, high, log}`. By default each model's
    built-in space; but nothing is searched if `seeds` comes with no budget."""
    seeds: (
        Annotated[int, Field(ge=1, le=MOST_SEEDS)]
        | Annotated[list[Seed], Field(min_length=1, max_length=MOST_SEEDS)]
        | None
    ) = None
    """Repeat each configuration with these seeds, or with this many, and judge it by their mean."""
    sampler: Sampler = "tpe"
    """`tpe` learns from the trials so far. `grid` tries every combination of listed values."""
    sampler_seed: Seed = 0
    """Fixes the sampler's draws."""
    trials: int | None = Field(None, ge=1, le=MOST_TRIALS)
    """How many runs to make, counting every seed. By default a whole grid, or 30 configurations."""
    seconds: float | None = Field(None, gt=0, le=1e9)
    """Start no new configuration after running this long, counted from the first trial."""
    prune: bool = True
    """Stop trials whose validation MRR lags. Repeats over several seeds are never pruned."""

    @property
    def models(self) -> list[str]:
        return [self.model] if isinstance(self.model, str) else list(dict.fromkeys(self.model))

    @property
    def seed_list(self) -> list[int]:
        """Empty if the trials keep the recipe's or `config`'s seed."""
        return list(range(self.seeds)) if isinstance(self.seeds, int) else self.seeds or []

    @property
    def repeats(self) -> int:
        """Trials per configuration."""
        return len(self.seed_list) or 1

    @property
    def uses_built_in_space(self) -> bool:
        only_repeats = self.seeds and not (self.trials or self.seconds)
        return self.space is None and not only_repeats

    def needed_runs(self) -> set[int]:
        """The runs that any of its trials may be built from."""
        values = []
        for name in RUN_SETTINGS:
            searched = every_value((self.space or {}).get(name, []))
            values += [self.config.get(name), *searched[:MOST_TRIALS]]
        lists = (value if isinstance(value, list) else [value] for value in values)
        return {int(run_id) for run_ids in lists for run_id in run_ids if run_id}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, dimension in (self.space or {}).items():
            if name in ("seed", "model"):
                field = "seeds" if name == "seed" else name
                raise impossible("space", f"cannot hold {name}; give a list as `{field}` instead")
            if name in SELECTION:
                raise impossible("space", f"trials must be judged alike, so put {name} in config")
            if name in self.config:
                raise impossible("space", f"{name} is also in config; keep it in one of the two")
            if self.sampler == "grid" and isinstance(dimension, Range):
                raise impossible("space", f"a grid needs a list of values for {name}, not a range")
        if self.seeds and "seed" in self.config:
            raise impossible("seeds", "config has a seed too; keep one of the two")
        if len(set(self.seed_list)) < len(self.seed_list):
            raise impossible("seeds", "names a seed twice")
        if self.trials and self.trials % self.repeats:
            raise impossible(
                "trials", f"counts every seed, so must be a multiple of {self.repeats}"
            )
        return self
