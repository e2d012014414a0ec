"""Replacing the model that a succeeded run answers with."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels_api.http.deps import Shared
from kgmodels_api.http.references import RunId
from kgmodels_api.runs.views import Run, show
from kgmodels_store.runs import refits
from kgmodels_store.tables import RefitSplits

router = APIRouter(prefix="/api/runs/{id}/refit", tags=["runs"])


class RefitRequest(BaseModel, extra="forbid", frozen=True):
    splits: RefitSplits = Field(
        "all", description="Which of valid and test to answer from. `drawn` keeps given ones out."
    )
    confidence: bool = Field(True, description="Learn to give each answer a confidence.")


DEFAULTS = RefitRequest()


@router.post("", status_code=202)
def refit_run(services: Shared, id: RunId, asked: RefitRequest = DEFAULTS) -> Run:
    """Queue a refit of a succeeded run, which answers as before until that has succeeded.

    It starts from the measured weights, and leaves them and the metrics as they are.

    So `splits=none` undoes an earlier refit. The run's id, settings, training time and stored
    discoveries stay too. A request with other fields replaces a refit that is under way.
    """
    with services.database.write() as session:
        run = show(session, refits.submit(session, id, asked.splits, asked.confidence))
    services.broker.wake(needs_gpu=run.device == "cuda")
    return run


@router.delete("", status_code=204)
def cancel_refit(services: Shared, id: RunId) -> None:
    """Stop the run's refit, if one is queued or running."""
    with services.database.write() as session:
        refits.cancel(session, id)
