from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, model_validator

from kgmodels.config import impossible
from kgmodels_api.http.deps import NO_NUL, CreatorFilter, DatasetFilter, Page, Paging, Shared
from kgmodels_api.http.references import RunId
from kgmodels_api.runs.views import Run, show, show_all
from kgmodels_store import deletion, upkeep
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import runs
from kgmodels_store.tables import LARGEST_ID, Status

router = APIRouter(prefix="/api/runs", tags=["runs"])

Tag = Annotated[str, Field(min_length=1, max_length=64, pattern=NO_NUL)]
Tags = Annotated[list[Tag], Field(max_length=runs.MOST_TAGS)]
Notes = Annotated[str, Field(max_length=100_000, pattern=NO_NUL)]


class Annotations(BaseModel, extra="forbid"):
    tags: Tags | None = Field(None, description="Replaces all of the run's tags.")
    add_tags: Tags | None = Field(None, description="Added to the tags that it has by then.")
    remove_tags: Tags | None = Field(None, description="A tag that it lacks is passed over.")
    notes: Notes | None = None
    notes_were: Notes | None = Field(
        None,
        description="The text that the editor started from. If someone has changed it since, "
        "the answer is 409 and nothing is saved.",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tags is not None and (self.add_tags or self.remove_tags):
            raise impossible("tags", "replaces them all, so cannot go with add_tags or remove_tags")
        if both := set(self.add_tags or ()).intersection(self.remove_tags or ()):
            raise impossible("remove_tags", f"{min(both)!r} is also in add_tags")
        if self.notes_were is not None and self.notes is None:
            raise impossible("notes_were", "needs the new text, as notes")
        return self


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
    built_on: Annotated[
        int | None,
        Query(ge=1, le=LARGEST_ID, description="Those that extend, start from or hold this run."),
    ] = None,
    created_by: CreatorFilter = None,
) -> Page[Run]:
    """List runs, newest first."""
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
            built_on=built_on,
            created_by=created_by,
        )
        return Page(items=show_all(session, rows), total=total)


@router.get("/{id}")
def get_run(services: Shared, id: RunId) -> Run:
    with services.database.read() as session:
        return show(session, runs.get(session, id))


@router.patch("/{id}")
def annotate_run(services: Shared, id: RunId, changes: Annotations) -> Run:
    """Change a run's tags, its notes, or both."""
    with services.database.write() as session:
        run = runs.get(session, id, lock=True)
        if changes.notes is not None:
            runs.write_notes(session, run, changes.notes, changes.notes_were)
        if changes.tags is None:
            runs.retag(session, run, changes.add_tags or (), changes.remove_tags or ())
        else:
            runs.retag(session, run, changes.tags, remove=[tag.name for tag in run.tags])
        return show(session, run)


@router.post("/{id}/cancel")
def cancel_run(services: Shared, id: RunId) -> Run:
    """Cancel a run. It saves its state first, so its status follows within seconds."""
    with services.database.write() as session:
        return show(session, runs.cancel(session, id))


@router.delete("/{id}", status_code=204)
def delete_run(services: Shared, id: RunId) -> None:
    """Delete a run that has ended, and free its space.

    Refused while the run has an alias, is needed by an unfinished run or a running sweep, or is a
    trial of a running sweep.
    """
    with services.database.write() as session:
        deletion.delete_run(session, id)
    upkeep.free_space(services.database)
