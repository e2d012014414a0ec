"""Models that were trained elsewhere, and the graph to train them on."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile

from kgmodels.importing.saved import describe_saved
from kgmodels_api.http.deps import DATASET_HELP, NO_NUL, DatasetPath, Shared
from kgmodels_api.http.downloads import documented, download_folder
from kgmodels_api.runs.model_archives import unpack_model
from kgmodels_api.runs.routes import Notes, Tags
from kgmodels_api.runs.submissions import IdempotencyKey
from kgmodels_api.runs.views import Run, show
from kgmodels_store import tables
from kgmodels_store.datasets import datasets, graphs
from kgmodels_store.runs import submissions
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot

router = APIRouter(prefix="/api")


@router.post("/runs/publish", status_code=202, tags=["runs"])
def publish_run(
    services: Shared,
    dataset: Annotated[str, Form(description=DATASET_HELP, pattern=NO_NUL)],
    model: Annotated[UploadFile, File(description="A zip of the folder that `save` writes.")],
    tags: Annotated[Tags, Form(default_factory=list)],
    notes: Annotated[Notes, Form()] = "",
    idempotency_key: IdempotencyKey = None,
) -> Run:
    """Queue the evaluation of a model that was trained elsewhere, on this version's train split.

    `model` is a zip of the saved folder, and counts as an upload for the limits.
    """
    with services.database.read() as session:
        version = datasets.get(session, dataset)
    with TemporaryDirectory(prefix="kgmodels-") as name:
        unpack_model(model.file, folder := Path(name), services.settings)
        found = describe_saved(folder, services.graphs.get_from_thread(version.id))
        draft = artifacts.write(services.database.write, folder, "model")
    row = tables.Run(
        dataset_id=version.id,
        origin="imported" if found.imported_from else "published",
        model=found.model,
        recipe="default",
        overrides={},
        config=found.config.model_dump(mode="json"),
        tags=[tables.Tag(name=tag) for tag in sorted(set(tags))],
        notes=notes,
    )
    idempotency = Idempotency.of(idempotency_key, [dataset, draft.sha256, tags, notes])
    limit = services.settings.max_queue_length
    with services.database.write() as session:
        if (stored := submissions.submit(session, row, (), idempotency, limit)) is row:
            # Nothing reads it until the run has succeeded, by when the worker has replaced it.
            artifacts.publish(session, draft, Slot("model", run_id=row.id))
        run = show(session, stored)
    services.broker.wake(needs_gpu=False)
    return run


@router.get(
    "/datasets/{dataset}/graph",
    tags=["datasets"],
    response_class=Response,
    responses=documented("zip"),
)
def export_graph(services: Shared, dataset: DatasetPath) -> Response:
    """A zip of the folder that `kgmodels.Graph.load` opens, with this version's very splits."""
    with services.database.read() as session:
        version = datasets.get(session, dataset)
    with graphs.unpacked(services.database, version.id) as folder:
        return download_folder(f"dataset-{version.id}", folder)
