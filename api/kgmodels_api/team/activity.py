from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import AwareDatetime, BaseModel, Field

from kgmodels_api.http.deps import CREATED_BY_HELP, CreatorFilter, Page, Paging, Shared
from kgmodels_store import activity
from kgmodels_store.tables import LARGEST_ID

router = APIRouter(prefix="/api/activity", tags=["activity"])

IdFilter = Annotated[int | None, Query(ge=1, le=LARGEST_ID)]


class Activity(BaseModel, from_attributes=True):
    id: int
    at: datetime
    created_by: str = Field(description=CREATED_BY_HELP)
    action: str = Field(description="Such as `run.deleted` or `alias.moved`.")
    summary: str
    dataset: str | None
    dataset_version: int | None
    run_id: int | None
    sweep_id: int | None
    details: dict[str, Any]


@router.get("")
def list_activity(
    services: Shared,
    window: Paging,
    created_by: CreatorFilter = None,
    action: Annotated[str | None, Query(description="`run.deleted`, or `run` for all.")] = None,
    dataset: Annotated[str | None, Query(description="A name, with no version.")] = None,
    run: IdFilter = None,
    sweep: IdFilter = None,
    since: AwareDatetime | None = None,
) -> Page[Activity]:
    """Who changed or deleted what, newest first. The filters also find what has been deleted."""
    about = {"dataset": dataset, "run_id": run, "sweep_id": sweep, "created_by": created_by}
    with services.database.read() as session:
        rows, total = activity.listing(session, window, action=action, since=since, **about)
        return Page(items=[Activity.model_validate(row) for row in rows], total=total)


@router.get("/people")
def list_people(services: Shared, window: Paging) -> Page[str]:
    """Every name in the log, for a `created_by` filter."""
    with services.database.read() as session:
        names, total = activity.people(session, window)
    return Page(items=list(names), total=total)
