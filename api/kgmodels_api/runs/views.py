"""A run as the API shows it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kgmodels.config.combined import OF_THE_BASE
from kgmodels_api.http.deps import CREATED_BY_HELP
from kgmodels_api.runs.waiting import waiting_for
from kgmodels_store import tables
from kgmodels_store.jobs import workers
from kgmodels_store.runs import logs, runs
from kgmodels_store.tables import Failure, Origin, Phase, RefitSplits, RequestedDevice, Status

LOG_TAIL_LINES = 30


class Figures(BaseModel):
    mrr: float
    mr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


class Sides(BaseModel):
    both: Figures
    head: Figures
    tail: Figures


class Metrics(BaseModel):
    filtered: Sides
    raw: Sides
    typed: Sides | None = Field(
        None,
        description="Filtered, among entities of the right type. Only if the graph has types.",
        exclude_if=lambda sides: sides is None,
    )
    listed: Sides | None = Field(
        None,
        description="Filtered, among the entities of `rank_among`. Only with that setting.",
        exclude_if=lambda sides: sides is None,
    )


class ClassificationFigures(BaseModel):
    """True or false. Accuracy and F1 need thresholds, and are null without a valid split."""

    accuracy: float | None
    f1: float | None
    auroc: float
    average_precision: float


class Refit(BaseModel, from_attributes=True):
    splits: RefitSplits
    confidence: bool
    status: Literal["queued", "running", "succeeded", "failed"]
    waiting_for: str | None = Field(None, description="Why a queued refit has not started.")
    error: str | None
    finished_at: datetime | None


class Run(BaseModel):
    id: int
    dataset_id: int
    dataset: str
    dataset_version: int
    origin: Origin = Field(
        description="`trained` by a worker; `published` from this library or `imported` from "
        "another toolkit, and then evaluated here; or `self_reported`, with figures and no model."
    )
    model: str
    recipe: str
    overrides: dict[str, Any] = Field(description="The settings that were submitted.")
    config: dict[str, Any] = Field(description="Every setting, resolved.")
    unused_settings: list[str] = Field(description="Those in `config` that had no effect on it.")
    device: RequestedDevice = Field(description="The device that was asked for.")
    extends: int | None = Field(description="The run whose training this one continues.")
    start_from: int | None = Field(description="The run whose weights this one started from.")
    first_start: int | None = Field(description="The same, before any extensions of this run.")
    sweep_id: int | None
    trial: int | None = Field(description="Its number within that sweep.")
    tags: list[str]
    notes: str
    aliases: list[str]

    status: Status
    pruned: bool = Field(description="Cancelled by its sweep, for lagging behind other trials.")
    waiting_for: str | None = Field(description="Why a queued run has not started.")
    cancel_requested: bool
    attempt: int
    worker: str | None
    phase: Phase | None
    epoch: int = Field(description="Epochs completed.")
    progress: float = Field(description="From 0 to 1, if no early stop comes.")
    failure: Failure | None
    error: str | None
    log_tail: list[str] = Field(description="The end of a failed run's log.")

    metrics: dict[Literal["valid", "test"], Metrics] | None = Field(
        description="Null until the run has succeeded. An empty split is left out."
    )
    reported: dict[str, float] | None = Field(
        description="A self-reported run's final figures, which the service has not checked."
    )
    classification: dict[Literal["valid", "test"], ClassificationFigures] | None = Field(
        description="For each split that has false triples. Thresholds are chosen on valid."
    )
    refit: Refit | None = Field(description="Its latest refit since it succeeded.")
    refit_deferred: bool = Field(
        description="A sweep's trial that still lacks the refit or the confidence of a plain run."
    )
    best_epoch: int | None
    training_seconds: float = Field(description="Includes the runs that it is built on, each once.")
    inherited_seconds: float = Field(
        description="The part of `training_seconds` that went into its members, base run or warm "
        "start. An extension's earlier epochs count as its own."
    )
    parameter_count: int | None
    device_name: str | None = Field(description="The device that was used.")
    versions: dict[str, str] | None

    created_at: datetime
    created_by: str | None = Field(description=CREATED_BY_HELP)
    started_at: datetime | None
    finished_at: datetime | None
    freed_at: datetime | None = Field(description="When its model was deleted to free space.")


def show(session: Session, row: tables.Run) -> Run:
    return show_all(session, [row])[0]


def show_all(session: Session, rows: Sequence[tables.Run]) -> list[Run]:
    session.flush()
    seen = workers.listing(session) if any(row.status == "queued" for row in rows) else ()
    return [_show(session, row, seen) for row in rows]


def _show(session: Session, row: tables.Run, seen: Sequence[workers.WorkerState]) -> Run:
    tail = logs.read(session, row.id, LOG_TAIL_LINES) if row.status == "failed" else ()
    derived = {
        "dataset": row.dataset.name,
        "dataset_version": row.dataset.version,
        "tags": [tag.name for tag in row.tags],
        "aliases": [alias.name for alias in row.aliases],
        "waiting_for": waiting_for(session, row, seen),
        "refit": row.refit and _refit(session, row.refit),
        "training_seconds": row.total_seconds,
        "first_start": runs.first_start(session, row),
        "unused_settings": unused_settings(row),
        "log_tail": [line.text for line in tail],
    }
    stored = {name: getattr(row, name) for name in Run.model_fields if name not in derived}
    return Run.model_validate(stored | derived)


def _refit(session: Session, row: tables.Refit) -> Refit:
    return Refit.model_validate(row).model_copy(update={"waiting_for": waiting_for(session, row)})


def unused_settings(row: tables.Run) -> list[str]:
    unused: set[str] = set()
    if row.origin == "imported":
        unused |= (OF_THE_BASE | {"seed", "select_protocol", "select_side"}) - {"dim", "reciprocal"}
    elif row.origin != "self_reported" and row.config.get("base_run"):
        unused |= OF_THE_BASE
    if row.origin == "published":  # These numbers are of no runs of this service.
        unused |= {name for name in ("base_run", "members") if row.config.get(name)}
    return [name for name in row.config if name in unused]
