"""What a run has recorded: its curve, its log and its results."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels_api.http.deps import Page, PageSize, Shared
from kgmodels_api.http.references import RunId
from kgmodels_api.runs.views import Figures, Metrics
from kgmodels_store.runs import curves, logs, results, runs
from kgmodels_store.tables import LARGEST_ID

router = APIRouter(prefix="/api/runs/{id}", tags=["runs"])


class Epoch(BaseModel, from_attributes=True):
    epoch: int
    loss: float | None = Field(description="Null where a self-reported run gave none.")
    seconds: float
    valid: Figures | None = Field(description="Of the ranks that it selects by, if it validated.")
    improved: bool
    reported: dict[str, float] | None = Field(description="A self-reported run's other figures.")


class Curve(Page[Epoch]):
    valid_triples: int
    validated_triples: int = Field(description="If fewer, the curve ranks a fixed sample of them.")


class LogLine(BaseModel, from_attributes=True):
    number: int
    at: datetime
    text: str


class KindResult(BaseModel):
    kind: Literal["1-1", "1-N", "N-1", "N-N"]
    triples: int
    metrics: Metrics


class RelationResult(KindResult):
    relation: str


class Results(BaseModel, from_attributes=True):
    triples: int
    unseen: int = Field(description="Triples with an entity that train lacks. They are ranked.")
    per_kind: list[KindResult]
    per_relation: list[RelationResult]


@router.get("/curve")
def get_curve(
    services: Shared,
    id: RunId,
    points: Annotated[int, Query(ge=2, le=100_000, description="About how many to keep.")] = 1000,
) -> Curve:
    """Loss and validation per epoch. A long curve is thinned; `total` is its full length."""
    with services.database.read() as session:
        run = runs.get(session, id)
        epochs, total = curves.read(session, run, points)
        return Curve(
            items=[Epoch.model_validate(epoch) for epoch in epochs],
            total=total,
            valid_triples=run.dataset.valid,
            validated_triples=curves.validated_triples(run),
        )


@router.get("/log")
def get_log(
    services: Shared,
    id: RunId,
    limit: PageSize,
    after: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None,
) -> Page[LogLine]:
    """The lines that follow number `after`, or without it the last ones."""
    with services.database.read() as session:
        lines = logs.read(session, runs.get(session, id).id, limit, after)
        items = [LogLine.model_validate(line) for line in lines]
        return Page(items=items, total=logs.length(session, id))


@router.get("/details")
def get_details(services: Shared, id: RunId) -> dict[str, Any]:
    """What a succeeded run's model says of itself, such as an ensemble's chosen weights.

    `answers_from` lists the splits that it answers from. `confidence` has its reliability curve.
    """
    with services.database.read() as session:
        return runs.get_succeeded(session, id).details or {}


@router.get("/results/{split}")
def get_results(services: Shared, id: RunId, split: Literal["valid", "test"]) -> Results:
    """A succeeded run's figures per relation and per kind of relation."""
    with services.database.read() as session:
        return Results.model_validate(results.get(session, id, split))
