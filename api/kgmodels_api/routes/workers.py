from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels_api.deps import Page, Paging, Shared
from kgmodels_store import workers

router = APIRouter(prefix="/api/workers", tags=["workers"])


class Worker(BaseModel):
    name: str
    host: str
    pid: int
    device: str
    memory_bytes: int
    gpu_memory_bytes: int | None
    alive: bool = Field(description="False once it has been silent for the length of a lease.")
    run_id: int | None = Field(description="The run it is working on.")
    started_at: datetime
    seen_at: datetime


@router.get("")
def list_workers(services: Shared, window: Paging) -> Page[Worker]:
    with services.database.read() as session:
        seen = workers.listing(session)
        shown = seen[window.offset : window.offset + window.limit]
        items = [Worker.model_validate(vars(s.worker) | vars(s)) for s in shown]
        return Page(items=items, total=len(seen))
