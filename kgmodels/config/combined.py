"""Settings of the models that are built on other models."""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from kgmodels.config.embedding import EmbeddingConfig
from kgmodels.config.run import SELECTION, Count, RunConfig, Weight, impossible

OF_THE_BASE = EmbeddingConfig.model_fields.keys() - {"seed", "refit", "confidence", *SELECTION}
"""The settings that a run with a `base_run` never reads."""
SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class PathConfig(RunConfig):
    """Settings of the paths that a re-ranker reads."""

    path_length: int | None = Field(None, ge=1, le=6)
    """The most steps in a path; empty chooses as many as the budget makes useful."""
    path_budget: int = Field(8000, ge=10, le=200_000)
    """The most paths of each length that are followed from one entity, likeliest first."""
    shortlist: int = Field(180, ge=6, le=1000)
    """Candidates re-ranked per query: two thirds from the base, and one third from the rules."""
    direct_links: bool = True
    """Tell the re-ranker whether train already links a candidate to the query's entity."""
    entity_features: bool = True
    """Let the re-ranker read the entities' types, numbers and short categories."""
    text: Literal["none", "sentence-transformers"] = "none"
    """Read labels and descriptions too. This needs `pip install 'kgmodels[text]'`."""
    text_model: str = Field(SENTENCE_MODEL, pattern=r"^\w[\w.-]*(/\w[\w.-]*)?$", max_length=200)
    """The model that encodes them: `owner/name` on the Hugging Face hub, or the name of a folder in
    `KGMODELS_TEXT_MODELS`."""

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if self.text == "none" and self.text_model != SENTENCE_MODEL:
            raise impossible("text_model", "has no effect unless text is sentence-transformers")
        return self


class RulesConfig(PathConfig):
    """Settings of the path re-ranker with no embedding base."""

    epochs: Count = 4
    """Passes of the re-ranker over its examples."""
    queries: int = Field(12_000, ge=100, le=1_000_000)
    """The most queries that the re-ranker learns from, each with answers hidden from the graph."""
    fact_weights: bool = False
    """Weigh each fact in training by its weight in the graph."""


class EvidenceConfig(PathConfig, EmbeddingConfig):
    """Settings of the path re-ranker, and of the ComplEx base it trains unless given one."""

    base_run: Count | None = None
    """Id of a finished run of this dataset version to build on, in place of training a base."""
    rehearsal: bool = True
    """First teach the re-ranker on a tenth of train, hidden from a briefly trained second base."""

    most_queries: ClassVar[int] = 24_000
    """More validation queries than this would cost memory, and teach the re-ranker little."""

    def needed_runs(self) -> list[int]:
        return [self.base_run] if self.base_run else []

    def of_base(self) -> EmbeddingConfig:
        return EmbeddingConfig(**self.model_dump(include=set(EmbeddingConfig.model_fields)))

    @classmethod
    def implied_by(
        cls, overrides: Mapping[str, object], recipe: Mapping[str, object]
    ) -> dict[str, object]:
        of_base = cls._changed(overrides, recipe) & OF_THE_BASE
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
