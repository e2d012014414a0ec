"""Settings of the models that are trained by gradient descent."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from kgmodels.config.run import Count, RunConfig, Share

MOST_DIM = 65536
MOMENTS = {"sgd": (), "adagrad": ("squares",), "adam": ("mean", "squares")}
"""What each optimizer keeps beside a weight."""
_USUAL_LEARNING_RATES = {"sgd": 0.01, "adagrad": 0.1, "adam": 0.003}


class TrainingConfig(RunConfig):
    """What the trainer reads, whichever module it trains."""

    dim: int = Field(256, ge=1, le=MOST_DIM)
    """Real numbers per entity."""
    batch_size: Count = 1000
    """Queries per step; facts per step with per-fact sampling or a graph encoder."""
    reduction: Literal["mean", "sum"] = "mean"
    """Whether a batch's losses are averaged or added up."""
    damping: float = Field(0.0, ge=0, le=1)
    """A query with n answers weighs n^(1 - damping): 0 weighs facts alike, 1 queries."""
    fact_weights: bool = False
    """Weigh each fact in training by its weight in the graph."""
    optimizer: Literal["sgd", "adagrad", "adam"] = "adagrad"
    """With sampled negatives, only the entity rows that a step touches are updated."""
    learning_rate: float = Field(0.1, gt=0, le=1e30)
    """The optimizer's step size."""
    averaging: Share = 0.0
    """Validate and keep a running mean of the weights over about this share of the epochs so far;
    0 uses the latest weights."""
    validate_every: Count = 1
    """Epochs between validations. The last epoch always validates."""
    validation_sample: Count = 10_000
    """The most validation triples ranked during training. Final metrics use all of them."""
    select_by: Literal["mrr", "mr"] = "mrr"
    """The validation metric that picks the weights to keep."""
    patience: int = Field(5, ge=0, le=2**31 - 1)
    """Stop after this many validations that bring no improvement; 0 never stops early."""
    precision: Literal["auto", "float32"] = "auto"
    """`auto` trains with bfloat16 products where the hardware has them. Weights and evaluation
    are always float32."""

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        if "optimizer" not in cls._changed(overrides, recipe):
            return {}
        return {"learning_rate": _USUAL_LEARNING_RATES.get(str(overrides["optimizer"]), 0.1)}

    @classmethod
    def _usual(cls, recipe: Mapping[str, object]) -> dict[str, object]:
        return {name: field.default for name, field in cls.model_fields.items()} | dict(recipe)

    @classmethod
    def _changed(cls, overrides: Mapping[str, object], recipe: Mapping[str, object]) -> set[str]:
        usual = cls._usual(recipe)
        return {name for name, value in overrides.items() if value != usual.get(name)}
