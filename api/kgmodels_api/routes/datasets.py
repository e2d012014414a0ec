from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Form, UploadFile
from kgmodels_store import datasets, tables, upkeep
from pydantic import AfterValidator, BaseModel, Field

from kgmodels.graph.loading import Upload, load_graph
from kgmodels_api.deps import DatasetPath, Page, Paging, Shared

router = APIRouter(prefix="/api/datasets", tags=["datasets"])


def _usable_name(name: str) -> str:
    name = name.strip()
    if not name.strip(".") or name.isdecimal() or not name.isprintable() or {"/", "@"} & set(name):
        raise ValueError("a name must not be blank or a number, or hold / or @")
    return name


DatasetName = Annotated[str, Form(max_length=200), AfterValidator(_usable_name)]


class TripleCounts(BaseModel):
    train: int
    valid: int
    test: int


class Dataset(BaseModel):
    """One immutable version of a graph."""

    id: int
    name: str
    version: int
    fingerprint: str = Field(description="A hash of each split's named triples.")
    entities: int
    relations: int
    described: int = Field(description="Entities that have a description.")
    triples: TripleCounts
    notes: list[str] = Field(description="What reading the files dropped, merged or decided.")
    created_at: datetime

    @classmethod
    def of(cls, row: tables.Dataset) -> Self:
        return cls.model_validate(vars(row) | {"triples": vars(row)})


@router.post("", status_code=201)
def create_dataset(
    services: Shared,
    name: DatasetName,
    train: UploadFile,
    valid: UploadFile | None = None,
    test: UploadFile | None = None,
    entities: UploadFile | None = None,
) -> Dataset:
    """Upload a graph. `train` alone is split for you. A name in use gets its next version."""
    graph = load_graph(
        Upload(train.filename or "train", train.file),
        *(
            Upload(file.filename or "upload", file.file) if file else None
            for file in (valid, test, entities)
        ),
        max_bytes=services.settings.max_upload_bytes,
        max_name_length=services.settings.max_name_length,
    )
    return Dataset.of(datasets.create(services.database, name, graph))


@router.get("")
def list_datasets(services: Shared, window: Paging) -> Page[Dataset]:
    """Every version, newest first."""
    with services.database.read() as session:
        rows, total = datasets.listing(session, window)
        return Page(items=[Dataset.of(row) for row in rows], total=total)


@router.get("/{dataset}")
def get_dataset(services: Shared, dataset: DatasetPath) -> Dataset:
    with services.database.read() as session:
        return Dataset.of(datasets.get(session, dataset))


@router.delete("/{dataset}", status_code=204)
def delete_dataset(services: Shared, dataset: DatasetPath, with_runs: bool = False) -> None:
    """Delete one version and free its space. `with_runs` deletes its finished runs too."""
    with services.database.write() as session:
        datasets.delete(session, dataset, with_runs=with_runs)
    upkeep.free_space(services.database)
