"""Setting a dataset to retrain its champion. `retrainer` does the work."""

from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from kgmodels.config import impossible
from kgmodels_api.http.deps import CREATED_BY_HELP, DatasetPath, Shared
from kgmodels_api.state.services import Services
from kgmodels_store import retrainings, tables
from kgmodels_store.datasets import datasets

router = APIRouter(prefix="/api/datasets/{dataset}/retraining", tags=["aliases"])

AFTER_HELP = "Facts added or removed: a share of all facts if below 1, else a count."


class RetrainingOrder(BaseModel, extra="forbid"):
    after: float = Field(gt=0, le=tables.LARGEST_ID, description=AFTER_HELP)
    promote: bool = Field(True, description="Make the new run the champion if it is better.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.after > 1 and not self.after.is_integer():
            raise impossible("after", "must be a share below 1, or a whole number of facts")
        return self


class Retraining(BaseModel):
    dataset: str
    after: float | None = Field(description=f"{AFTER_HELP} Null if it does not retrain.")
    promote: bool = True
    status: str = Field(description="What it is doing, or waiting for.")
    changes: int | None = Field(
        None, description="Since the champion's version, or that of a later retraining."
    )
    needed: int | None = Field(None, description="The number of changes at which it retrains.")
    run_id: int | None = Field(None, description="The run that it has started and not yet judged.")
    error: str | None = Field(None, description="Why it could not start one. Set it again.")
    created_by: str | None = Field(None, description=CREATED_BY_HELP)


@router.get("")
def get_retraining(services: Shared, dataset: DatasetPath) -> Retraining:
    with services.database.read() as session:
        name, order = datasets.get(session, dataset).name, retrainings.find(session, dataset)
    if order is None:
        return Retraining(dataset=name, after=None, status="It is off.")
    return _show(services, order)


@router.put("")
def set_retraining(services: Shared, dataset: DatasetPath, asked: RetrainingOrder) -> Retraining:
    """Train the champion's configuration again after so much change, warm where it can."""
    with services.database.write() as session:
        order = retrainings.put(session, dataset, asked.after, asked.promote)
    return _show(services, order)


@router.delete("", status_code=204)
def stop_retraining(services: Shared, dataset: DatasetPath) -> None:
    """Stop retraining. A run that it has started goes on, and is not promoted."""
    with services.database.write() as session:
        retrainings.remove(session, dataset)


def _show(services: Services, order: tables.Retraining) -> Retraining:
    progress = retrainings.progress(services.database, order)
    return Retraining.model_validate(vars(order) | vars(progress))
