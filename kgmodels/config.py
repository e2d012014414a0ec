"""Run settings. The REST schema and the browser's form derive from these; torch is not needed."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kgmodels.errors import ConfigError

Share = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
Weight = Annotated[float, Field(ge=0, le=1e30)]

_MOST_DIM = 65536
_USUAL_LEARNING_RATES = {"sgd": 0.01, "adagrad": 0.1, "adam": 0.003}


def impossible(setting: str, reason: str) -> ConfigError:
    return ConfigError(f"{setting}: {reason}", {setting: reason})


class RunConfig(BaseModel):
    """What every run has."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    seed: int = Field(0, ge=0, le=2**53)
    """Fixes every random choice: the same seed repeats a run on the same machine."""
    epochs: Count = 30
    """The most passes over the training facts."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_flags_as_numbers(cls, given: object) -> object:
        for name, value in given.items() if isinstance(given, dict) else ():
            field = cls.model_fields.get(name)
            if isinstance(value, bool) and field and field.annotation is not bool:
                raise impossible(name, "takes a value, not true or false")
        return given

    def needed_runs(self) -> list[int]:
        """The finished runs that this one is built from."""
        return []

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        """Settings that must move with the user's for those to mean what was intended."""
        return {}


class EmbeddingConfig(RunConfig):
    """Settings of a model that learns a vector for each entity and relation."""

    dim: int = Field(256, ge=1, le=_MOST_DIM)
    """Real numbers per entity."""
    batch_size: Count = 1000
    """Queries per step; facts per step with per-fact sampling or a graph encoder."""
    sampling: Literal["all", "shared", "uniform", "bernoulli"] = "all"
    """An answer's rivals: all entities, one sample shared by the batch, or a sample per fact that
    replaces its head or tail (evenly, or by the relation's Bernoulli odds)."""
    negatives: Count = 1024
    """Size of each sample of rivals, unless sampling is `all`."""
    popularity: float = Field(0.0, ge=0, le=1)
    """Shared rivals are drawn in proportion to their degree to this power; 0 draws evenly."""
    loss: Literal["softmax", "margin", "bce", "adversarial"] = "softmax"
    """Cross-entropy, margin ranking, binary cross-entropy, or its self-adversarial form."""
    margin: Weight = 1.0
    """The margin loss's gap. With `bce` and `adversarial`, the distance that means even odds."""
    temperature: Weight = 1.0
    """How strongly the `adversarial` loss attends to the hardest rivals."""
    reduction: Literal["mean", "sum"] = "mean"
    """Whether a batch's losses are averaged or added up."""
    damping: float = Field(0.0, ge=0, le=1)
    """A query with n answers weighs n^(1 - damping): 0 weighs facts alike, 1 queries."""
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
    optimizer: Literal["sgd", "adagrad", "adam"] = "adagrad"
    """With sampled rivals, only the entity rows that a step touches are updated."""
    learning_rate: float = Field(0.1, gt=0, le=1e30)
    """The optimizer's step size."""
    init: Literal["normal", "transe"] = "normal"
    """Start from a normal distribution, or from uniform ±6/√dim with unit-length relations."""
    init_scale: Weight = 1e-3
    """Standard deviation of the `normal` start."""
    normalize_entities: bool = False
    """Scale entity vectors to unit length before each epoch."""
    averaging: Share = 0.0
    """Validate and keep a running mean of the weights over about this share of the epochs so far;
    0 uses the latest weights."""
    validate_every: Count = 1
    """Epochs between validations. The last epoch always validates."""
    validation_sample: Count = 10_000
    """The most validation triples ranked during training. Final metrics use all of them."""
    select_by: Literal["mrr", "mr"] = "mrr"
    """The filtered validation metric that picks the weights to keep."""
    patience: int = Field(5, ge=0, le=2**31 - 1)
    """Stop after this many validations that bring no improvement; 0 never stops early."""
    precision: Literal["auto", "float32"] = "auto"
    """`auto` trains with bfloat16 products where the hardware has them. Weights and evaluation
    are always float32."""

    @property
    def samples_per_fact(self) -> bool:
        return self.sampling in ("uniform", "bernoulli")

    @model_validator(mode="after")
    def _check_loss(self) -> Self:
        if self.sampling == "all" and self.loss != "softmax":
            raise impossible(
                "loss", f"{self.loss} needs sampled rivals; set sampling to shared or uniform"
            )
        return self

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        changed, usual = cls._changed(overrides, recipe), cls._usual(recipe)
        implied: dict[str, object] = {}
        if usual["sampling"] == "all" and changed & {"loss", "negatives"}:
            implied["sampling"] = "shared"
        if "sampling" in changed and overrides["sampling"] in ("uniform", "bernoulli"):
            # Each of these rivals is a vector of its own, so a shared sample's size would crawl.
            implied["negatives"] = 1 if usual["negatives"] == 1 else 16
        if "optimizer" in changed:
            implied["learning_rate"] = _USUAL_LEARNING_RATES.get(str(overrides["optimizer"]), 0.1)
        return implied

    @classmethod
    def _usual(cls, recipe: Mapping[str, object]) -> dict[str, object]:
        return {name: field.default for name, field in cls.model_fields.items()} | dict(recipe)

    @classmethod
    def _changed(cls, overrides: Mapping[str, object], recipe: Mapping[str, object]) -> set[str]:
        usual = cls._usual(recipe)
        return {name for name, value in overrides.items() if value != usual.get(name)}


class TransEConfig(EmbeddingConfig):
    """Settings of TransE."""

    norm: int = Field(2, ge=1, le=2)
    """TransE's distance: 1 for L1, 2 for L2."""


class RotatEConfig(EmbeddingConfig):
    """Settings of RotatE."""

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
        if isinstance(dim, int) and 0 < dim <= _MOST_DIM and dim != recipe.get("dim"):
            suited = cls.suited_to(dim)
        return suited | super().implied_by(overrides, recipe)


class EncoderConfig(TransEConfig):
    """Settings of a model whose entity vectors come from passing messages over the graph."""

    decoder: str = "distmult"
    """The scoring model that reads the encoded vectors, such as `distmult` or `complex`."""
    layers: int = Field(1, ge=1, le=8)
    """Rounds of message passing."""
    decomposition: Literal["block", "basis"] = "block"
    """Each relation's matrix is block-diagonal, or a mix of shared bases."""
    blocks: Count = 4
    """Number of diagonal blocks; it must divide dim."""
    bases: int = Field(8, ge=1, le=4096)
    """Number of shared bases."""
    edge_dropout: Share = 0.0
    """Share of facts that carry no message in a training step."""
    self_dropout: Share = 0.0
    """Share of entities whose own vector is left out of a layer in a training step."""
    message_facts: Count | None = None
    """Sample about this many facts to carry each step's messages; empty uses the whole graph."""
    hide_targets: bool = True
    """Keep the facts that a step predicts from carrying its messages."""
    clip_norm: Weight = 1.0
    """The greatest gradient norm; 0 does not clip."""

    @model_validator(mode="after")
    def _check_encoder(self) -> Self:
        if self.decomposition == "block" and self.dim % self.blocks:
            raise impossible("blocks", f"must divide dim, and {self.dim} / {self.blocks} does not")
        if self.normalize_entities:
            raise impossible("normalize_entities", "encoded vectors cannot be rescaled; unset it")
        return self

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        implied = super().implied_by(overrides, recipe)
        dim, blocks = overrides.get("dim"), recipe.get("blocks")
        if isinstance(dim, int) and isinstance(blocks, int):
            implied["blocks"] = max(count for count in range(1, blocks + 1) if dim % count == 0)
        return implied


class RGCNConfig(EncoderConfig):
    """Settings of R-GCN."""

    normalizer: Literal["relation", "degree"] = "degree"
    """Divide a message by the entity's neighbours in that relation, or by all its neighbours."""


class DRGATConfig(EncoderConfig):
    """Settings of DR-GAT."""

    text: Literal["doc2vec", "sentence-transformers", "none"] = "doc2vec"
    """How descriptions become input vectors. `sentence-transformers` needs the `text` extra."""
    text_dim: int = Field(100, ge=1, le=4096)
    """Size of the Doc2Vec vectors."""
    text_epochs: int = Field(20, ge=1, le=1000)
    """Doc2Vec's passes over the descriptions."""
    learned_inputs: bool = True
    """Add a learned vector to every entity's text vector, not only where text is missing."""
    attention: bool = True
    """Weigh a relation's neighbours by attention; otherwise equally."""


class EvidenceConfig(EmbeddingConfig):
    """Settings of the path re-ranker, and of the ComplEx base it trains unless given one."""

    base_run: Count | None = None
    """Id of a finished run of this dataset version to build on, in place of training a base."""
    path_length: int | None = Field(None, ge=1, le=6)
    """The most steps in a path; empty chooses as many as the budget makes useful."""
    path_budget: int = Field(8000, ge=10, le=200_000)
    """The most paths of each length that are followed from one entity, likeliest first."""
    shortlist: int = Field(180, ge=6, le=1000)
    """Candidates re-ranked per query: two thirds from the base, and one third from the rules."""
    rehearsal: bool = True
    """First teach the re-ranker on a tenth of train, hidden from a briefly trained second base."""
    direct_links: bool = True
    """Tell the re-ranker whether train already links a candidate to the query's entity."""

    most_queries: ClassVar[int] = 24_000
    """More validation queries than this would cost memory, and teach the re-ranker little."""

    def needed_runs(self) -> list[int]:
        return [self.base_run] if self.base_run else []

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        of_base = (cls._changed(overrides, recipe) & set(EmbeddingConfig.model_fields)) - {"seed"}
        if overrides.get("base_run") and of_base:
            raise impossible(min(of_base), "has no effect with base_run, which is already trained")
        return super().implied_by(overrides, recipe)


class EnsembleConfig(RunConfig):
    """Settings of a weighted sum of finished runs' scores."""

    epochs: Count = 3
    """The most rounds of the search for weights."""
    members: list[Count] = Field(min_length=2, max_length=16)
    """Ids of the finished runs to combine, all of this dataset version."""
    weights: list[Weight] | None = None
    """One weight per member; empty chooses them on validation."""
    member_models: list[str] | None = None
    """If given, the model that each member must be."""
    validation_sample: Count = 5_000
    """The most validation triples ranked while choosing weights."""

    def needed_runs(self) -> list[int]:
        return self.members

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if len(set(self.members)) < len(self.members):
            raise impossible("members", "names a run twice")
        for name, values in (("weights", self.weights), ("member_models", self.member_models)):
            if values is not None and len(values) != len(self.members):
                raise impossible(name, f"has {len(values)} items for {len(self.members)} members")
        if self.weights is not None and not any(self.weights):
            raise impossible("weights", "at least one must be above 0")
        return self
