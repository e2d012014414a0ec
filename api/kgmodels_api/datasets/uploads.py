"""Graphs from users' files: a look first, a new dataset, or the next version of one."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple, Self

from fastapi import APIRouter, Depends, Form, UploadFile
from pydantic import AfterValidator, Field

from kgmodels.graph.graph import SplitBy
from kgmodels.graph.reading.options import EdgeOptions
from kgmodels.graph.sizes import chosen_sizes
from kgmodels_api.datasets.views import Dataset, GraphSummary
from kgmodels_api.http.deps import DatasetPath, Replace, Shared
from kgmodels_api.reader.messages import PREVIEW_RELATIONS, FilePreview, Order, Result
from kgmodels_api.state.services import Services
from kgmodels_store.datasets import datasets, live

router = APIRouter(prefix="/api/datasets", tags=["datasets"])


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
Size = Annotated[
    float | None,
    Form(description="Of a split that is drawn: a share below 1, a count, or 0 for none."),
]
Column = Annotated[
    str | None, Form(description="Its name or position, where it is not recognised by itself.")
]
Undirected = Annotated[bool, Form(description="Every edge is a fact in both directions.")]
MinWeight = Annotated[float | None, Form(description="Leaves out the facts of lower weight.")]
Splitting = Annotated[SplitBy, Form(description="With `time`, the latest facts are held out.")]
Reuse = Annotated[
    bool, Form(description="If the name's newest version is this very graph, return that one.")
]


class Preview(GraphSummary):
    files: list[FilePreview]
    relation_ids: list[str] = Field(description=f"The first {PREVIEW_RELATIONS}, for `hold_out`.")

    @classmethod
    def of(cls, read: Result) -> Self:
        graph, stats = read.graph, asdict(read.graph.stats)
        derived = {"triples": stats, "inductive": stats["inference"] > 0}
        derived["warning"] = graph.audit.warning
        return cls.model_validate(vars(graph) | stats | asdict(graph.extras) | derived | vars(read))


@contextmanager
def _read(
    services: Services, uploads: Mapping[str, UploadFile | None], **options: Any
) -> Iterator[Result]:
    """What a reader makes of the files. Its graph stays on disk until the block ends."""
    with TemporaryDirectory(prefix="kgmodels-") as folder:
        files = {}
        for role, upload in uploads.items():
            if upload:
                files[role] = upload.filename or "upload", Path(folder, role)
                with Path(folder, role).open("wb") as copy:
                    shutil.copyfileobj(upload.file, copy)
                upload.file.close()
        order = Order(
            files=files,
            target=Path(folder, "graph"),
            max_bytes=services.settings.max_upload_bytes,
            max_name_length=services.settings.max_name_length,
            **options,
        )
        yield services.readers.read(order)


def _given(names: list[str] | None) -> list[str]:
    return [name for name in names or () if name.strip()]


def _receive(
    services: Shared,
    train: UploadFile,
    valid: UploadFile | None = None,
    test: UploadFile | None = None,
    entities: UploadFile | None = None,
    inference: UploadFile | None = None,
    valid_negatives: UploadFile | None = None,
    test_negatives: UploadFile | None = None,
    columns: Columns = None,
    undirected: Undirected = False,
    weight_column: Column = None,
    date_column: Column = None,
    min_weight: MinWeight = None,
    hold_out: Names = None,
    valid_size: Size = None,
    test_size: Size = None,
    split_by: Splitting = "random",
    seed: Seed = 0,
) -> Iterator[Result]:
    files = {"train": train, "valid": valid, "test": test, "inference": inference}
    files |= {"valid_negatives": valid_negatives, "test_negatives": test_negatives}
    files["entities"] = entities
    edges = EdgeOptions(weight_column, date_column, min_weight, undirected, split_by)
    splitting = {"hold_out": _given(hold_out), "sizes": chosen_sizes(valid_size, test_size)}
    with _read(services, files, columns=columns, edges=edges, seed=seed, **splitting) as result:
        yield result


ReceivedFiles = Annotated[Result, Depends(_receive, scope="function")]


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
    `hold_out` names the only relations that valid and test are drawn from. The negatives are
    triples known to be false. With `inference`, held-out triples are ranked from that graph.
    """
    stored = datasets.unchanged(services.database, name, received.graph) if reuse else None
    return Dataset.of(
        stored or datasets.create(services.database, name, received.graph, replace=replace)
    )


@router.post("/preview")
def preview_dataset(received: ReceivedFiles) -> Preview:
    """How an upload would be read. Nothing is stored."""
    return Preview.of(received)


class Update(NamedTuple):
    name: str
    parent: datasets.Parent
    read: Result


def _receive_update(
    services: Shared,
    dataset: DatasetPath,
    add: UploadFile | None = None,
    remove: UploadFile | None = None,
    entities: UploadFile | None = None,
    remove_entities: Names = None,
    remove_relations: Names = None,
    columns: Columns = None,
    weight_column: Column = None,
    date_column: Column = None,
    seed: Seed = 0,
) -> Iterator[Update]:
    with (
        live.updating(services.database, dataset) as (name, parent, folder),
        _read(
            services,
            {"add": add, "remove": remove, "entities": entities},
            earlier=folder,
            remove_entities=_given(remove_entities),
            remove_relations=_given(remove_relations),
            columns=columns,
            edges=EdgeOptions(weight_column, date_column),
            seed=seed,
        ) as result,
    ):
        yield Update(name, parent, result)


ReceivedUpdate = Annotated[Update, Depends(_receive_update, scope="function")]


@router.post("/{dataset}/versions", status_code=201)
def update_dataset(services: Shared, update: ReceivedUpdate) -> Dataset:
    """Make the next version by adding and removing. Triples that stay keep their split.

    The new version also holds the changes that were pending.

    The answer is 409 if another update overtook this one.
    """
    name, parent, read = update
    return Dataset.of(datasets.create(services.database, name, read.graph, parent))


@router.post("/{dataset}/versions/preview")
def preview_update(update: ReceivedUpdate) -> Preview:
    """What an update would add and remove, and the version it would make. Nothing is stored."""
    return Preview.of(update.read)
