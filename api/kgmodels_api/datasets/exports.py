"""A graph's triples and entities as files."""

from fastapi import APIRouter, Response

from kgmodels.graph.tables import Part, graph_table
from kgmodels.prediction.table_files import FORMATS, Format, write_table
from kgmodels_api.datasets.exploring import LiveGraph
from kgmodels_api.http.downloads import documented, download

router = APIRouter(prefix="/api/datasets/{dataset}", tags=["exports"])


@router.get("/export", response_class=Response, responses=documented(*FORMATS))
def export_dataset(graph: LiveGraph, of: Part = "triples", format: Format = "csv") -> Response:
    """Triples with their split, weight and date, or entities with their types and attributes."""
    return download(of, format, lambda file: write_table(graph_table(graph, of), file, format))
