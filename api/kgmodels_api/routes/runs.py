from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels_api.deps import NO_NUL, DatasetFilter, Page, Paging, Shared
from kgmodels_api.references import RunId
from kgmodels_api.run_view import Run, show, show_all
from kgmodels_store import datasets, runs, upkeep
from kgmodels_store.tables import LARGEST_ID, Status

router = APIRouter(prefix="/api/runs", tags=["runs"])

Tag = Annotated[str, Field(min_length=1, max_length=64, pattern=NO_NUL)]
Tags = Annotated[list[Tag], Field(max_length=100)]
Notes = Annotated[str, Field(max_length=100_000, pattern=NO_NUL)]


class Annotations(BaseModel, extra="forbid"):
    tags: Tags | None = None
    notes: Notes | None = None


@router.get("")
def list_runs(
    services: Shared,
    window: Paging,
    dataset: DatasetFilter = None,
    status: Annotated[list[Status] | None, Query(description="Repeat it for several.")] = None,
    model: str | None = None,
    tag: str | None = None,
    sweep: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
    pruned: bool | None = None,
) -> Page[Run]:
    """Newest first."""
    with services.database.read() as session:
        rows, total = runs.listing(
            session,
            window,
            dataset_id=datasets.get(session, dataset).id if dataset else None,
            statuses=status or (),
            model=model,
            tag=tag,
            sweep_id=sweep,
            pruned=pruned,
        )
        return Page(items=show_all(session, rows), total=total)


@router.get("/{id}")
def get_run(services: Shared, id: RunId) -> Run:
    with services.database.read() as session:
        return show(session, runs.get(session, id))


@router.patch("/{id}")
def annotate_run(services: Shared, id: RunId, changes: Annotations) -> Run:
    """Replace a run's tags, its notes, or both."""
    with services.database.write() as session:
        return show(session, runs.annotate(session, id, changes.tags, changes.notes))


@router.post("/{id}/cancel")
def cancel_run(services: Shared, id: RunId) -> Run:
    """A running run saves its state first, so its status follows within seconds."""
    with services.database.write() as session:
        return show(session, runs.cancel(session, id))


@router.delete("/{id}", status_code=204)
def delete_run(services: Shared, id: RunId) -> None:
    """Delete a run that has ended, and free its space."""
    with services.database.write() as session:
        runs.delete(session, id)
    upkeep.free_space(services.database)
