"""The submission that repeats a run, and the command that makes it."""

import json
import shlex
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels.catalogue import resolve_config
from kgmodels.errors import ConfigError
from kgmodels_api.http.deps import Shared
from kgmodels_api.http.references import RunId
from kgmodels_api.runs.views import unused_settings
from kgmodels_store import tables
from kgmodels_store.runs import runs
from kgmodels_store.tables import RequestedDevice

router = APIRouter(prefix="/api/runs/{id}", tags=["runs"])


class RepeatedRun(BaseModel):
    dataset: str
    model: str
    recipe: str
    config: dict[str, Any] = Field(description="What was submitted, and what else must be said.")
    start_from: int | None
    device: RequestedDevice


class Repeat(BaseModel):
    """Both are null for a run that the service cannot train again."""

    submission: RepeatedRun | None = Field(description="A body for `POST /api/runs`.")
    command: str | None = Field(description="The same for a POSIX shell.")


@router.get("/repeat")
def get_repeat(services: Shared, id: RunId) -> Repeat:
    """How to train a run again, with the same settings on the same version."""
    with services.database.read() as session:
        run = runs.get(session, id)
        start_from = runs.first_start(session, run)
    unused = unused_settings(run)
    if run.origin != "trained" and (run.origin != "published" or unused):
        return Repeat(submission=None, command=None)
    submission = RepeatedRun(
        dataset=f"{run.dataset.name}@{run.dataset.version}",
        model=run.model,
        recipe=run.recipe,
        config=_to_state(run, {k: v for k, v in run.config.items() if k not in unused}),
        start_from=start_from,
        device=run.device,
    )
    return Repeat(submission=submission, command=shlex.join(_words(submission)))


def _to_state(run: tables.Run, used: dict[str, Any]) -> dict[str, Any]:
    """A warm start takes settings from another run, a recipe can change, and one implies others."""
    stated = {name: used[name] for name in run.overrides if name in used}
    with suppress(ConfigError):
        while True:
            config = resolve_config(run.model, run.recipe, stated, run.dataset.stats)
            resolved = config.model_dump(mode="json")
            more = {k: v for k, v in used.items() if k not in stated and v != resolved.get(k)}
            if not more:
                return stated
            stated |= more
    return used


def _words(run: RepeatedRun) -> list[str]:
    # Such a name would be read as an option or as a setting.
    is_odd = run.dataset.startswith("-") or "=" in run.dataset
    words = ["kgmodels", "train", f"dataset={run.dataset}" if is_odd else run.dataset]
    options = {"model": run.model, "recipe": run.recipe, "device": run.device}
    for name, value in (options | {"start-from": run.start_from}).items():
        if value not in (None, "default", "auto"):
            words += [f"--{name}", str(value)]
    for name, value in run.config.items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        words.append(f"{name}={text}")
    return words
