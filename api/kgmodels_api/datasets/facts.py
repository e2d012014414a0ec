"""Live facts: changes that the very next request is answered from."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels.errors import QueryError
from kgmodels_api.http.deps import CREATED_BY_HELP, CreatorFilter, DatasetPath, Page, Paging, Shared
from kgmodels_api.http.facts import FactChanges
from kgmodels_api.runs.submissions import IdempotencyKey
from kgmodels_store import tables
from kgmodels_store.datasets import datasets, editing
from kgmodels_store.runs.submissions import Idempotency

router = APIRouter(prefix="/api/datasets/{dataset}", tags=["facts"])


class FactsChanged(BaseModel):
    dataset: str
    version: int = Field(description="The version that the changes are pending on.")
    added: int
    removed: int
    unchanged: int = Field(description="Facts to add that were there, and to remove that were not.")
    new_entities: list[str] = Field(description="Those of the added facts that the version lacks.")
    new_relations: list[str]
    pending: int = Field(description="How many changes are pending now.")


class PendingChange(BaseModel, from_attributes=True):
    id: int
    action: tables.Action
    head: str
    relation: str
    tail: str
    review: int | None = Field(None, description="The review decision that made it, if one did.")
    run_id: int | None = Field(None, description="The run that proposed a reviewed fact.")
    created_by: str | None = Field(description=CREATED_BY_HELP)
    created_at: datetime


class Discarded(BaseModel):
    discarded: int


@router.post("/facts")
def change_facts(
    services: Shared,
    dataset: DatasetPath,
    asked: FactChanges,
    idempotency_key: IdempotencyKey = None,
) -> FactsChanged:
    """Add and remove facts, all or none. The champion answers from them at once.

    They stay pending until the next run, sweep or update from files makes a version of them.
    """
    if not asked.add and not asked.remove:
        raise QueryError("Give at least one fact to add or to remove.")
    asked.check_limits(services)
    idempotency = Idempotency.of(idempotency_key, [dataset, asked.model_dump()])
    request = tables.ChangeRequest(**asdict(idempotency)) if idempotency else None
    with editing.editing(services.database, dataset, services.graphs.get_from_thread) as edit:
        return FactsChanged(**asdict(editing.change(edit, asked.among(edit.graph), request)))


@router.get("/changes")
def list_changes(
    services: Shared, dataset: DatasetPath, window: Paging, created_by: CreatorFilter = None
) -> Page[PendingChange]:
    """Where the newest facts differ from the newest version, latest first."""
    with services.database.read() as session:
        name = datasets.get(session, dataset).name
        rows, total = editing.listing(session, name, window, created_by)
        decisions = editing.decisions_behind(session, name, rows)
        items = [PendingChange.model_validate(row) for row in rows]
        for item, row in zip(items, rows, strict=True):
            if decision := decisions.get(row.fact):
                item.review, item.run_id = decision.id, decision.run_id
        return Page(items=items, total=total)


@router.delete("/changes")
def discard_changes(
    services: Shared,
    dataset: DatasetPath,
    change: Annotated[
        list[Annotated[int, Field(ge=1, le=tables.LARGEST_ID)]] | None,
        Query(description="A change's id. Repeat it for several."),
    ] = None,
) -> Discarded:
    """Take back some pending changes, or all that do not come from a review."""
    with editing.editing(services.database, dataset, services.graphs.get_from_thread) as edit:
        return Discarded(discarded=editing.discard(edit, change))
