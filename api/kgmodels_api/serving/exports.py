"""A run's model and vectors, for use without the service."""

from typing import IO, Literal

from anyio import to_thread
from fastapi import APIRouter, Response

from kgmodels.prediction.exports import Vectors
from kgmodels.prediction.table_files import write_table
from kgmodels_api.http.deps import Shared
from kgmodels_api.http.downloads import documented, download, download_folder
from kgmodels_api.http.references import RunId
from kgmodels_api.serving.choosing import choose_model
from kgmodels_api.state.one_model import Source
from kgmodels_store.runs import results, runs

router = APIRouter(prefix="/api/runs/{id}", tags=["exports"], default_response_class=Response)


@router.get("/model", responses=documented("zip"))
def export_model(services: Shared, id: RunId) -> Response:
    """A zip of the folder that `kgmodels.load_model` opens."""
    with services.database.read() as session:
        version = runs.get_with_model(session, id).dataset
    with results.model_folder(services.database, id) as folder:
        Source(run=id, dataset=version.name, dataset_version=version.version).write(folder)
        return download_folder(f"run-{id}", folder)


@router.get("/embeddings", responses=documented("parquet", "tsv"))
async def export_embeddings(
    services: Shared,
    id: RunId,
    of: Vectors = "entities",
    format: Literal["parquet", "tsv"] = "parquet",
) -> Response:
    """`id`, `label` and `vector`, which TSV spreads over columns."""
    _, model = await choose_model(services, str(id), None, [])

    def write(file: IO[bytes]) -> None:
        write_table(model.embeddings(of), file, format)

    return await to_thread.run_sync(download, f"run-{id}-{of}", format, write)
