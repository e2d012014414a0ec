"""Wherever a request names a run, an alias may stand for its id."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Path
from pydantic import Field
from sqlalchemy.orm import Session

from kgmodels.sweeps.plan import RUN_SETTINGS
from kgmodels_api.http.deps import NO_NUL, Shared
from kgmodels_store.serving import aliases

RUN_HELP = "A run's id, its alias, or `DATASET:ALIAS` if several datasets have that alias."

RunReference = int | Annotated[str, Field(pattern=NO_NUL)]


def _run_id(services: Shared, id: Annotated[int | str, Path(description=RUN_HELP)]) -> int:
    with services.database.read() as session:
        return aliases.resolve(session, id)


RunId = Annotated[int, Depends(_run_id)]


def with_run_ids(session: Session, settings: Mapping[str, Any], dataset: str) -> dict[str, Any]:
    """Settings, or a space of them, with each alias replaced by the run that it names now."""

    def resolved(value: object, depth: int = 0) -> object:
        if isinstance(value, list) and depth < 2:
            return [resolved(item, depth + 1) for item in value]
        # Anything else is left for the configuration to refuse.
        is_name = isinstance(value, str) and value.isprintable()
        return aliases.resolve(session, str(value), dataset) if is_name else value

    return {name: resolved(v) if name in RUN_SETTINGS else v for name, v in settings.items()}
