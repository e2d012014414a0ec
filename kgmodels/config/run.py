"""What the settings of every run share."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kgmodels.errors import ConfigError

DEFAULT_MODEL = "evidence"

SELECTION = ("rank_among", "select_protocol", "select_side")
"""The settings that say which ranks a run is judged by."""

Share = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=1, le=2**31 - 1)]
Weight = Annotated[float, Field(ge=0, le=1e30)]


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
    refit: bool | None = None
    """Once it is measured, train on briefly with valid and test, and answer from every fact. Empty
    does so for the splits that kgmodels drew, and keeps given ones held out."""
    confidence: bool = True
    """Learn to give each answer a confidence."""
    rank_among: list[str] | None = Field(None, min_length=1, max_length=20_000)
    """Ids or labels of entities. The run also reports its `listed` ranks, among only these."""
    select_protocol: Literal["filtered", "typed", "listed"] = "filtered"
    """The validation ranks that early stopping and sweeps go by: among all entities, among those of
    the right type, or among `rank_among`."""
    select_side: Literal["both", "head", "tail"] = "both"
    """The side whose validation ranks early stopping and sweeps go by."""

    @model_validator(mode="after")
    def _check_list(self) -> Self:
        if self.select_protocol == "listed" and not self.rank_among:
            raise impossible("select_protocol", "listed needs the list; give it as rank_among")
        return self

    @model_validator(mode="before")
    @classmethod
    def _refuse_flags_as_numbers(cls, given: object) -> object:
        for name, value in given.items() if isinstance(given, dict) else ():
            field = cls.model_fields.get(name)
            if isinstance(value, bool) and field and field.annotation not in (bool, bool | None):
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
