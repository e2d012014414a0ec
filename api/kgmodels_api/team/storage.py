"""What takes the space, and freeing some of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from kgmodels.config import impossible
from kgmodels_api.http.deps import NO_NUL, Shared
from kgmodels_store import retention, upkeep, usage
from kgmodels_store.tables import LARGEST_ID, Status

router = APIRouter(prefix="/api/storage", tags=["storage"])

LARGEST_SHOWN = 20


class DatasetSpace(BaseModel):
    """In bytes, over all versions of one name."""

    dataset: str
    graphs: int = 0
    models: int = 0
    states: int = Field(0, description="What runs are resumed or extended from.")
    other: int = Field(0, description="Discoveries, and what runs have cached.")
    total: int


class RunSpace(BaseModel):
    run_id: int
    dataset: str
    dataset_version: int
    model: str
    status: Status
    valid_mrr: float | None
    finished_at: datetime | None
    size: int = Field(description="The bytes of its model and its state.")
    kept_because: str | None = Field(description="Why no rule may free it.")


class Storage(BaseModel):
    total: int = Field(description="Bytes of stored files. Metrics, curves and logs add a little.")
    datasets: list[DatasetSpace] = Field(description="Largest first.")
    runs: list[RunSpace] = Field(description=f"The {LARGEST_SHOWN} largest.")


class RetentionRule(BaseModel, extra="forbid"):
    """A run must meet every part that is given."""

    older_than_days: float | None = Field(
        None, ge=0, le=100_000, description="Only runs that ended at least this long ago."
    )
    keep_best: int | None = Field(
        None,
        ge=0,
        le=LARGEST_ID,
        description="Only runs outside each version's best so many, by validation MRR.",
    )
    dataset: str | None = Field(
        None, pattern=NO_NUL, description="A name for all of its versions, or `name@version`."
    )
    dry_run: bool = Field(False, description="Only say what would be freed.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.older_than_days is None and self.keep_best is None:
            raise impossible(
                "keep_best", "say how many runs to keep, or how old the others must be"
            )
        return self


class Freed(BaseModel):
    dry_run: bool
    size: int = Field(description="In bytes.")
    runs: list[RunSpace] = Field(description="Those that were freed, or would be.")
    kept: list[RunSpace] = Field(description="Those that meet the rule, but are in use.")


@router.get("")
def get_storage(services: Shared) -> Storage:
    """What takes the space, by dataset, and the largest runs."""
    with services.database.read() as session:
        spaces = [
            DatasetSpace(dataset=name, total=sizes.total(), **sizes)
            for name, sizes in usage.by_dataset(session).items()
        ]
        largest = _shown(retention.candidates(session, retention.Rule(), LARGEST_SHOWN))
    spaces.sort(key=lambda space: -space.total)
    return Storage(total=sum(space.total for space in spaces), datasets=spaces, runs=largest)


@router.post("/free")
def free_storage(services: Shared, asked: RetentionRule) -> Freed:
    """Delete the models and states of old or poor runs. Their metrics, curves and logs stay."""
    rule, database = retention.Rule(**asked.model_dump(exclude={"dry_run"})), services.database
    if asked.dry_run:
        with database.read() as session:
            found = _shown(retention.candidates(session, rule))
    else:
        with database.write() as session:
            found = _shown(retention.free(session, rule))
        upkeep.free_space(database)
    runs = [run for run in found if not run.kept_because]
    kept = [run for run in found if run.kept_because]
    return Freed(dry_run=asked.dry_run, size=sum(run.size for run in runs), runs=runs, kept=kept)


def _shown(candidates: Sequence[retention.Candidate]) -> list[RunSpace]:
    return [
        RunSpace.model_validate(
            {
                "run_id": each.run.id,
                "dataset": each.run.dataset.name,
                "dataset_version": each.run.dataset.version,
                "size": each.size,
                "kept_because": each.kept_because,
            }
            | {n: getattr(each.run, n) for n in ("model", "status", "valid_mrr", "finished_at")}
        )
        for each in candidates
    ]
