"""Runs that train elsewhere, and report for themselves."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels_api.http.deps import DATASET_HELP, NO_NUL, IdPath, Shared
from kgmodels_api.runs.routes import Notes, Tags
from kgmodels_api.runs.submissions import IdempotencyKey
from kgmodels_api.runs.views import Run, show
from kgmodels_store import tables
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import logs, reports
from kgmodels_store.runs.reports import MOST_FIGURES, MOST_SETTINGS, Ending
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.tables import LARGEST_ID

router = APIRouter(prefix="/api/runs", tags=["runs"])

Name = Annotated[str, Field(min_length=1, max_length=100, pattern=NO_NUL)]
Text = Annotated[str, Field(max_length=1000, pattern=NO_NUL)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Seconds = Annotated[float, Field(ge=0, le=1e12)]
Settings = Annotated[dict[Name, bool | int | Number | Text | None], Field(max_length=MOST_SETTINGS)]
NamedFigures = Annotated[
    dict[Name, Number],
    Field(
        max_length=MOST_FIGURES,
        description="Any names. `loss`, and those like `valid_mrr` or `test_hits_at_10`, are shown "
        "beside other runs' figures.",
    ),
]


class Beginning(BaseModel, extra="forbid"):
    dataset: Annotated[str, Field(pattern=NO_NUL)] | int = Field(description=DATASET_HELP)
    model: Name = Field(description="Any name.")
    settings: Settings = {}
    tags: Tags = []
    notes: Notes = ""


class ReportedEpoch(BaseModel, extra="forbid"):
    epoch: int = Field(ge=0, le=LARGEST_ID)
    figures: NamedFigures
    seconds: Seconds = 0


class Report(BaseModel, extra="forbid"):
    model: Name | None = None
    settings: Settings = Field({}, description="`epochs` gives the run its progress bar.")
    epochs: list[ReportedEpoch] = Field([], max_length=10_000)
    results: NamedFigures = {}
    lines: list[Text] = Field([], max_length=1000, description="For the run's log.")
    training_seconds: Seconds | None = None
    status: Ending | None = Field(None, description="Ends the run.")
    error: Text | None = Field(None, description="Why it failed.")


class Receipt(BaseModel):
    lease_seconds: float = Field(description="With no report for this long, the run fails.")


@router.post("/track", status_code=201)
def track_run(services: Shared, asked: Beginning, idempotency_key: IdempotencyKey = None) -> Run:
    """Begin a self-reported run. It has no model, so it never answers, leads or holds an alias."""
    idempotency = Idempotency.of(idempotency_key, asked.model_dump())
    with services.database.write() as session:
        run = tables.Run(
            dataset_id=datasets.get(session, asked.dataset).id,
            model=asked.model,
            config=asked.settings,
            tags=[tables.Tag(name=name) for name in sorted(set(asked.tags))],
            notes=asked.notes,
        )
        lease_seconds = services.settings.lease_seconds
        return show(session, reports.begin(session, run, idempotency, lease_seconds))


@router.post("/{id}/report")
def report_run(services: Shared, id: IdPath, report: Report) -> Receipt:
    """Add to a self-reported run. Even an empty report says that its process is alive.

    A run may have 500 settings, and 100 figures an epoch.
    """
    lease_seconds = services.settings.lease_seconds
    with services.database.write() as session:
        run = reports.hold(session, id, lease_seconds, report.status)
        if run.status == "running":  # Otherwise the last report has come twice.
            points = [reports.Point(**vars(epoch)) for epoch in report.epochs]
            reports.record(session, run, report.settings, points, report.results)
            logs.append(session, id, *report.lines)
            run.model = report.model or run.model
            run.training_seconds = report.training_seconds or run.training_seconds
            if report.status:
                reports.end(session, run, report.status, report.error)
    return Receipt(lease_seconds=lease_seconds)
