"""Public benchmarks. A request picks one from a fixed list, and never names an address."""

from fastapi import APIRouter
from pydantic import BaseModel

from kgmodels.graph.benchmarks import BENCHMARKS, load_benchmark
from kgmodels_api.datasets.views import Dataset
from kgmodels_api.http.deps import Page, Paging, Replace, Shared
from kgmodels_store.datasets import datasets
from kgmodels_store.errors import NotFoundError

router = APIRouter(prefix="/api/benchmarks", tags=["datasets"])


class NamedBenchmark(BaseModel):
    name: str
    title: str
    credit: str


@router.get("")
def list_benchmarks(window: Paging) -> Page[NamedBenchmark]:
    items = [
        NamedBenchmark(name=name, title=b.title, credit=b.credit) for name, b in BENCHMARKS.items()
    ]
    return Page(items=window.of(items), total=len(items))


@router.post("/{name}", status_code=201)
def add_benchmark(services: Shared, name: str, replace: Replace = False) -> Dataset:
    """Download a benchmark and store it as a dataset of that name, unless it is one already."""
    if name not in BENCHMARKS:
        raise NotFoundError(
            f"There is no benchmark {name!r}. Choose from: {', '.join(BENCHMARKS)}."
        )
    settings = services.settings
    graph = load_benchmark(name, settings.private_file("benchmarks"), settings.benchmark_mirror)
    with services.database.read() as session:
        stored = datasets.with_fingerprint(session, name, graph.fingerprint)
    if stored and (Dataset.of(stored).negatives.test or not graph.has_negatives):
        return Dataset.of(stored)
    return Dataset.of(datasets.create(services.database, name, graph, replace=replace))
