"""Settings of the models that learn a table of vectors."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from kgmodels.config.run import Count, Share, Weight, impossible
from kgmodels.config.training import MOST_DIM, TrainingConfig


class EmbeddingConfig(TrainingConfig):
    """Settings of a model that learns a vector for each entity and relation."""

    sampling: Literal["all", "shared", "uniform", "bernoulli"] = "all"
    """The negatives: all entities, one sample shared by the batch, or a sample per fact that
    replaces its head or tail (evenly, or by the relation's Bernoulli odds)."""
    negatives: Count = 1024
    """Size of each sample of negatives, unless sampling is `all`."""
    popularity: float = Field(0.0, ge=0, le=1)
    """Shared negatives are drawn in proportion to their degree to this power; 0 draws evenly."""
    loss: Literal["softmax", "margin", "bce", "adversarial"] = "softmax"
    """Cross-entropy, margin ranking, binary cross-entropy, or its self-adversarial form."""
    margin: Weight = 1.0
    """The margin loss's gap. With `bce` and `adversarial`, the distance that means even odds."""
    temperature: Weight = 1.0
    """How strongly the `adversarial` loss attends to the hardest negatives."""
    reciprocal: bool = True
    """Learn separate relation parameters for predicting heads."""
    relation_prediction: Weight = 0.0
    """Weight of a second task: telling a fact's relation from its head and tail."""
    regularizer: Literal["n3", "l2", "dura"] = "n3"
    """Penalise each fact's cubed or squared components, or its entities' and query's squares."""
    regularization: Weight = 0.0
    """Weight of the regularizer."""
    dropout: Share = 0.0
    """Share of each query's entity vector that is zeroed in training."""
    init: Literal["normal", "transe"] = "normal"
    """Start from a normal distribution, or from uniform ±6/√dim with unit-length relations."""
    init_scale: Weight = 1e-3
    """Standard deviation of the `normal` start."""
    normalize_entities: bool = False
    """Scale entity vectors to unit length before each epoch."""

    @property
    def samples_per_fact(self) -> bool:
        return self.sampling in ("uniform", "bernoulli")

    @model_validator(mode="after")
    def _check_loss(self) -> Self:
        if self.sampling == "all" and self.loss != "softmax":
            raise impossible(
                "loss", f"{self.loss} needs sampled negatives; set sampling to shared or uniform"
            )
        return self

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        changed, usual = cls._changed(overrides, recipe), cls._usual(recipe)
        implied = super().implied_by(overrides, recipe)
        if usual["sampling"] == "all" and changed & {"loss", "negatives"}:
            implied["sampling"] = "shared"
        if "sampling" in changed and overrides["sampling"] in ("uniform", "bernoulli"):
            # Each of these negatives is a vector of its own, so a shared sample's size would crawl.
            implied["negatives"] = 1 if usual["negatives"] == 1 else 16
        return implied


class TransEConfig(EmbeddingConfig):
    """Settings of TransE."""

    norm: int = Field(2, ge=1, le=2)
    """TransE's distance: 1 for L1, 2 for L2."""


class RotatEConfig(EmbeddingConfig):
    """Settings of RotatE."""

    distance: Literal["moduli", "euclidean"] = "moduli"
    """RotatE's distance: the sum of the components' moduli, or the L2 norm that PyKEEN takes."""

    @staticmethod
    def suited_to(dim: int) -> dict[str, object]:
        """A distance sums over components, which therefore shrink as dim grows."""
        return {
            "learning_rate": min(0.3, round(15 / dim, 4)),
            "regularization": 8 * (dim / 512) ** 2,
        }

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        dim = overrides.get("dim")
        suited = {}
        if isinstance(dim, int) and 0 < dim <= MOST_DIM and dim != recipe.get("dim"):
            suited = cls.suited_to(dim)
        return suited | super().implied_by(overrides, recipe)
