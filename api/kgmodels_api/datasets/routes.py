from fastapi import APIRouter
from pydantic import TypeAdapter

from kgmodels.graph.audit import Audit
from kgmodels_api.datasets.views import Dataset
from kgmodels_api.http.deps import CreatorFilter, DatasetPath, Page, Paging, Shared
from kgmodels_store import deletion, upkeep
from kgmodels_store.datasets import datasets

router = APIRouter(prefix="/api/datasets", tags=["datasets"])

STORED_AUDIT = TypeAdapter(Audit)


@router.get("")
def list_datasets(
    services: Shared, window: Paging, created_by: CreatorFilter = None
) -> Page[Dataset]:
    """Every version, newest first."""
    with services.database.read() as session:
        rows, total = datasets.listing(session, window, created_by)
        return Page(items=[Dataset.of(row) for row in rows], total=total)


@router.get("/{dataset}")
def get_dataset(services: Shared, dataset: DatasetPath) -> Dataset:
    """Counts, the fingerprint, any `warning`, and `notes` on how the files were read."""
    with services.database.read() as session:
        return Dataset.of(datasets.get(session, dataset))


@router.get("/{dataset}/audit")
def get_audit(services: Shared, dataset: DatasetPath) -> Audit:
    """Triples shared between splits, unseen entities, and what train gives away of test."""
    with services.database.read() as session:
        return STORED_AUDIT.validate_python(datasets.get(session, dataset).details["audit"])


@router.delete("/{dataset}", status_code=204)
def delete_dataset(services: Shared, dataset: DatasetPath, with_runs: bool = False) -> None:
    """Delete one version and free its space. `with_runs` deletes its finished runs too.

    If the name has several versions, say which. Refused while one of its runs has an alias, or an
    unfinished run or sweep needs it.
    """
    with services.database.write() as session:
        deletion.delete_version(session, dataset, with_runs=with_runs)
    upkeep.free_space(services.database)
