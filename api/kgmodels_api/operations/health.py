from fastapi import APIRouter, HTTPException
from pydantic import BaseModel

from kgmodels_api.http.deps import Shared
from kgmodels_store.storage import revision

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    status: str = "ok"


@router.get("/healthz")
def check_health(services: Shared) -> Health:
    """200 when the database answers, which is all that requests need."""
    revision.current(services.database)
    return Health()


@router.get("/readyz")
def check_readiness(services: Shared) -> Health:
    """200 when the broker answers too, so that a submitted run will start."""
    revision.current(services.database)
    if not services.broker.is_reachable():
        raise HTTPException(503, "The broker cannot be reached. Runs are accepted, and will wait.")
    return Health()
