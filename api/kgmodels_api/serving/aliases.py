from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Body, Path
from pydantic import BaseModel, Field

from kgmodels_api.http.deps import CREATED_BY_HELP, CreatorFilter, DatasetPath, Page, Paging, Shared
from kgmodels_api.http.references import RUN_HELP, RunReference
from kgmodels_api.http.verdict import Verdict
from kgmodels_api.serving import promotion
from kgmodels_store import tables
from kgmodels_store.datasets import datasets
from kgmodels_store.errors import ConflictError
from kgmodels_store.serving import aliases, rollback
from kgmodels_store.storage import revision

router = APIRouter(prefix="/api/datasets/{dataset}/aliases", tags=["aliases"])

AliasName = Annotated[str, Path(pattern=r"^[A-Za-z][A-Za-z0-9_.-]*$", max_length=64)]


class Alias(BaseModel):
    name: str
    dataset_id: int = Field(description="The version that its run belongs to.")
    dataset_version: int
    run_id: int
    verdict: Verdict | None = Field(
        None, description="The test that `if_better` has just made.", exclude_if=lambda v: not v
    )

    @classmethod
    def of(cls, row: tables.Alias, verdict: Verdict | None = None) -> Self:
        version = {"dataset_id": row.dataset.id, "dataset_version": row.dataset.version}
        return cls(name=row.name, run_id=row.run_id, verdict=verdict, **version)


class AliasMove(BaseModel, from_attributes=True):
    run_id: int | None = Field(description="Null when the alias was removed.")
    how: tables.MoveKind = Field(description="`promoted` is with `if_better`.")
    at: datetime
    created_by: str | None = Field(description=CREATED_BY_HELP)


class Rollback(BaseModel, extra="forbid", frozen=True):
    to: int | None = Field(
        None,
        ge=1,
        le=tables.LARGEST_ID,
        description="A run from the history. By default the previous.",
    )


ONE_STEP = Rollback()


@router.get("")
def list_aliases(services: Shared, dataset: DatasetPath, window: Paging) -> Page[Alias]:
    """List the dataset's aliases, whichever version their runs belong to."""
    with services.database.read() as session:
        rows, total = aliases.listing(session, dataset, window)
        return Page(items=[Alias.of(row) for row in rows], total=total)


@router.get("/{alias}")
def get_alias(services: Shared, dataset: DatasetPath, alias: AliasName) -> Alias:
    """The alias's run. For one version, the last of that version's runs that it named."""
    with services.database.read() as session:
        return Alias.of(aliases.get(session, dataset, alias))


@router.put("/{alias}")
def set_alias(
    services: Shared,
    dataset: DatasetPath,
    alias: AliasName,
    run: Annotated[RunReference, Body(embed=True, description=RUN_HELP)],
    if_better: Annotated[bool, Body(description="409 unless it beats the present run.")] = False,
) -> Alias:
    """Point an alias at a succeeded run of any version. `champion` answers by default.

    With `if_better`, both rank the same validation triples, and the run must win a paired test.
    A sweep's trial that has not been refitted is queued for that, and answers meanwhile.

    If the path names one version, the run must be of that version.
    """
    with services.database.read() as session:
        run_id = aliases.eligible(session, dataset, aliases.resolve(session, run, dataset)).id
    if if_better:
        return Alias.of(*promotion.promote(services, dataset, alias, run_id))
    # Loaded first: no prediction then waits for it, and a damaged model never gets the alias.
    services.model_from_thread(run_id)
    with services.database.write() as session:
        return Alias.of(aliases.point(session, dataset, alias, run_id))


@router.post("/{alias}/rollback")
def roll_back_alias(
    services: Shared, dataset: DatasetPath, alias: AliasName, asked: Rollback = ONE_STEP
) -> Alias:
    """Point an alias at the run that had it before. Done again, it goes further back."""
    with services.database.read() as session:
        name = datasets.get(session, dataset).name
        run = aliases.eligible(session, name, rollback.target(session, name, alias, asked.to))
    services.model_from_thread(run.id)
    with services.database.write() as session:
        revision.advance(session)
        if rollback.target(session, name, alias, asked.to) != run.id:
            raise ConflictError(f"Someone has just moved {alias}. Look at its history first.")
        return Alias.of(aliases.point(session, name, alias, run.id, "rolled_back"))


@router.delete("/{alias}", status_code=204)
def remove_alias(services: Shared, dataset: DatasetPath, alias: AliasName) -> None:
    """Remove an alias.

    Removing it from a version that it has left changes only what that version remembers.
    """
    with services.database.write() as session:
        aliases.remove(session, dataset, alias)


@router.get("/{alias}/history")
def alias_history(
    services: Shared,
    dataset: DatasetPath,
    alias: AliasName,
    window: Paging,
    created_by: CreatorFilter = None,
) -> Page[AliasMove]:
    """Where the alias has pointed, latest first."""
    with services.database.read() as session:
        moves, total = aliases.history(session, dataset, alias, window, created_by)
        return Page(items=[AliasMove.model_validate(move) for move in moves], total=total)
