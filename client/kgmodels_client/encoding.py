"""Python values, as a request carries them."""

import json
from collections.abc import Mapping
from typing import Any

from kgmodels.errors import KgmodelsError
from kgmodels_client.base_record import Record


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """What is None is left to the service's default."""
    return {name: value for name, value in values.items() if value is not None}


def encoded(values: Mapping[str, object]) -> str:
    return json.dumps(values, default=_as_json)


def _as_json(value: Any) -> object:
    """Settings may name runs, as an ensemble's members do, or come from `np.logspace`."""
    if isinstance(value, Record):
        return getattr(value, "id", None) or value.model_dump(mode="json")
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise KgmodelsError(f"{value!r} cannot be sent. Give numbers, text or lists of them.")
