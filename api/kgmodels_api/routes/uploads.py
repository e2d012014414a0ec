"""Graphs from users' files: a look first, a new dataset, or the next version of one."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, UploadFile
from pydantic import AfterValidator, BaseModel, Field

from kgmodels.graph import ROLES, Graph, Split
from kgmodels.graph.audit import audit
from kgmodels.graph.loading import Upload, build_graph
from kgmodels.graph.reading.sources import Reading, read_sources
from kgmodels.graph.updating import update_graph
from kgmodels_api.dataset_view import Dataset, GraphSummary
from kgmodels_api.deps import DatasetPath, Replace, Shared
from kgmodels_store import datasets

router = APIRouter(prefix="/api/datasets", tags=["datasets"])

PREVIEW_ROWS = 10
PREVIEW_RELATIONS = 2000


def _usable_name(name: str) -> str:
    name = name.strip()
    if not name.strip(".") or name.isdecimal() or not name.isprintable() or {"/", "@"} & set(name):
        raise ValueError("a name must not be blank or a number, or hold / or @")
    return name


DatasetName = Annotated[str, Form(max_length=200), AfterValidator(_usable_name)]
Columns = Annotated[
    str | None,
    Form(
        description="The head, relation and tail columns by name or position, with commas; or the "
        "order of a file without a header, such as `head,tail,relation`."
    ),
]
Names = Annotated[list[str] | None, Form(description="Ids or labels. Repeat it for several.")]
Seed = Annotated[int, Form(ge=0, le=2**53, description="Fixes which triples are held out.")]
Reuse = Annotated[
    bool, Form(description="If the name's newest version is this very graph, return that one.")
]


class FilePreview(BaseModel):
    split: Split
    name: str
    format: str
    columns: list[str] = Field(description="Those read as head, relation and tail, if a table.")
    rows: int
    first_rows: list[tuple[str, str, str]]


class Preview(GraphSummary):
    files: list[FilePreview]
    relation_ids: list[str] = Field(description=f"The first {PREVIEW_RELATIONS}, for `hold_out`.")


@dataclass(frozen=True)
class Received:
    reading: Reading
    graph: Graph


def _upload(file: UploadFile | None) -> Upload | None:
    return Upload(file.filename or "upload", file.file) if file else None


def _given(names: list[str] | None) -> list[str]:
    return [name for name in names or () if name.strip()]


def _receive(
    services: Shared,
    train: UploadFile,
    valid: UploadFile | None = None,
    test: UploadFile | None = None,
    entities: UploadFile | None = None,
    columns: Columns = None,
    hold_out: Names = None,
    seed: Seed = 0,
) -> Received:
    files = {"train": train, "valid": valid, "test": test, "entities": entities}
    reading = read_sources(
        {role: _upload(file) for role, file in files.items()},
        columns,
        services.settings.max_upload_bytes,
        services.settings.max_name_length,
    )
    return Received(reading, build_graph(reading, _given(hold_out), seed))


ReceivedFiles = Annotated[Received, Depends(_receive)]


@router.post("", status_code=201)
def create_dataset(
    services: Shared,
    name: DatasetName,
    received: ReceivedFiles,
    reuse: Reuse = False,
    replace: Replace = False,
) -> Dataset:
    """Upload a graph. `train` alone is split for you. A name in use gets its next version.

    A graph that shares few entities with that name's newest version gets 409, unless `replace`.
    `hold_out` names the only relations that valid and test are drawn from.
    """
    stored = datasets.unchanged(services.database, name, received.graph) if reuse else None
    return Dataset.of(
        stored or datasets.create(services.database, name, received.graph, replace=replace)
    )


@router.post("/preview")
def preview_dataset(received: ReceivedFiles) -> Preview:
    """How an upload would be read. Nothing is stored."""
    graph, stats = received.graph, asdict(received.graph.stats)
    files = [
        FilePreview(
            split=split,
            name=facts.name,
            format=facts.format,
            columns=facts.columns,
            rows=len(facts.triples),
            first_rows=facts.triples.select(ROLES).head(PREVIEW_ROWS).rows(),
        )
        for split, facts in received.reading.facts.items()
    ]
    summary = {"notes": graph.notes, "held_out": graph.held_out, "warning": audit(graph).warning}
    shown = {"files": files, "relation_ids": graph.relations.ids[:PREVIEW_RELATIONS]}
    return Preview.model_validate(stats | {"triples": stats} | summary | shown)


@router.post("/{dataset}/versions", status_code=201)
def update_dataset(
    services: Shared,
    dataset: DatasetPath,
    add: UploadFile | None = None,
    remove: UploadFile | None = None,
    entities: UploadFile | None = None,
    remove_entities: Names = None,
    remove_relations: Names = None,
    columns: Columns = None,
    seed: Seed = 0,
) -> Dataset:
    """Make the next version by adding and removing. Triples that stay keep their split."""
    with services.database.read() as session:
        earlier = datasets.get(session, dataset)
        parent = datasets.Parent(earlier.version, datasets.get(session, earlier.name).version)
    graph = update_graph(
        services.graphs.get_from_thread(earlier.id),
        *map(_upload, (add, remove, entities)),
        remove_entities=_given(remove_entities),
        remove_relations=_given(remove_relations),
        columns=columns,
        seed=seed,
        max_bytes=services.settings.max_upload_bytes,
        max_name_length=services.settings.max_name_length,
    )
    return Dataset.of(datasets.create(services.database, earlier.name, graph, parent))
