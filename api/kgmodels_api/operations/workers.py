from datetime import datetime

from fastapi import APIRouter
from pydantic import Field

from kgmodels_api.http.deps import Page, Paging, Shared
from kgmodels_store.jobs import workers

router = APIRouter(prefix="/api/workers", tags=["workers"])


class Worker(workers.Identity):
    alive: bool = Field(description="False once it has been silent for the length of a lease.")
    run_id: int | None = Field(description="The run it is working on.")
    discovery_id: int | None = Field(description="Or the discovery.")
    refit_run_id: int | None = Field(description="Or the run that it is refitting.")
    started_at: datetime
    seen_at: datetime


@router.get("")
def list_workers(services: Shared, window: Paging) -> Page[Worker]:
    """Each worker's device, models and present job. One that is still starting is not listed."""
    with services.database.read() as session:
        seen = workers.listing(session)
        items = [Worker.model_validate(vars(s.worker) | vars(s)) for s in window.of(seen)]
        return Page(items=items, total=len(seen))
