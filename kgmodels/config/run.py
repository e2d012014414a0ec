"""What the settings of every run share."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kgmodels.errors import ConfigError

DEFAULT_MODEL = "evidence"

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
