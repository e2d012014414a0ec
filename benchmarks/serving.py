"""Time /predict on FB15k-237 for one client and for 32, idle and while a run trains.

    python -m benchmarks.serving [sqlite] [postgres] [--data FOLDER] [--models FOLDER]

No model is asked the same query twice. The clients, the service and the training share the cores.
"""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.common import find_graph, parser_with_data, print_table
from benchmarks.load import Load, drive
from benchmarks.stocking import (
    DEPLOYMENTS,
    KEPT_MODELS,
    deployed,
    distinct_queries,
    kept_model,
    predict_paths,
    ready_worker,
)
from kgmodels.model import TrainedModel
from tests.support.installing import install
from tests.support.service import Service

CLIENTS = 32
MOST_QUERIES = 100_000
WARM_UP_SECONDS = 0.3


def warm_load(service: Service, paths: Iterator[str], clients: int, seconds: float) -> Load:
    drive(service.port, paths, clients, WARM_UP_SECONDS)
    return drive(service.port, paths, clients, seconds)


def http_latency(model: TrainedModel, seconds: float = 2) -> float:
    """One client's median wait for the top 10 tails of a query, known facts marked."""
    queries = [query for query in distinct_queries(model.graph, MOST_QUERIES) if "head" in query]
    with TemporaryDirectory() as folder, deployed("sqlite", workers=0) as service:
        model.save(folder)
        paths = predict_paths(queries, install(service.database, "graph", Path(folder)))
        return warm_load(service, paths, 1, seconds).percentile(50)


def measure(service: Service, asking: dict[str, Iterator[str]], seconds: float) -> None:
    def loads(name: str) -> list[Load]:
        return [warm_load(service, asking[name], clients, seconds) for clients in (1, CLIENTS)]

    ready_worker(service)
    idle, samples = {}, []
    for name in asking:
        idle[name] = loads(name)
        samples.append(warm_load(service, repeat("/healthz"), CLIENTS, seconds / 2).rate)
    health = fmean(samples)
    rates = [
        [
            name,
            f"{1000 * one.percentile(50):.2f} ms",
            f"{many.rate:,.0f}",
            f"{many.rate / health:.2f}",
        ]
        for name, (one, many) in idle.items()
    ]
    print(f"/healthz: {health:,.0f} a second, from {min(samples):,.0f} to {max(samples):,.0f}")
    print_table(["model", "1 client, median", f"{CLIENTS} clients, per s", "of /healthz"], rates)

    run_id = service.submit("graph", "complex", epochs=1000, patience=0)
    service.wait_until(run_id, lambda run: run["progress"])
    tails = [[name, *map(_slowdown, idle[name], loads(name))] for name in asking]
    assert service.run(run_id)["status"] == "running"
    print_table(["p99, idle and training", "1 client", f"{CLIENTS} clients"], tails)


def _slowdown(idle: Load, training: Load) -> str:
    before, during = (1000 * load.percentile(99) for load in (idle, training))
    return f"{before:.2g} ms, {during:.3g} ms: {during / before:.1f}x"


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("deployments", nargs="*", default=DEPLOYMENTS)
    parser.add_argument("--models", type=Path, default=KEPT_MODELS)
    parser.add_argument("--seconds", type=float, default=3, help="for each figure")
    options = parser.parse_args()
    graph, kept = find_graph("fb15k-237", options.data), options.models / "fb15k-237"
    folders = {
        "ComplEx, dim 256": kept_model(kept / "complex-256", graph, "complex", dim=256),
        "ComplEx, default": kept_model(kept / "complex", graph, "complex"),
        "Evidence": kept_model(kept / "evidence", graph, "evidence", kept / "complex"),
    }
    queries = distinct_queries(graph, MOST_QUERIES)
    for deployment in options.deployments:
        with deployed(deployment) as service:
            asking = {
                name: predict_paths(queries, install(service.database, "graph", folder))
                for name, folder in folders.items()
            }
            print(deployment)
            measure(service, asking, options.seconds)


if __name__ == "__main__":
    main()
