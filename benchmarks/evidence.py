"""Measure an evidence model's answer time beside its base's.

    python -m benchmarks.evidence [GRAPH ...] [--data FOLDER] [--out FOLDER]

The models are those of `benchmarks.quality`, and are trained first if --out lacks them.
"""

from pathlib import Path
from statistics import median

import numpy as np

import kgmodels
from benchmarks.common import parser_with_data, print_table, timed
from benchmarks.quality import result_of
from kgmodels.model import TrainedModel


def milliseconds(model: TrainedModel, queries: list[tuple[str, str]], **options: bool) -> float:
    model.predict(*queries[0], **options)
    return 1000 * median(timed(model.predict, *query, **options)[1] for query in queries)


def measure(name: str, data: Path | None, out: Path) -> list[str]:
    result_of(f"{name}/evidence", data, out)
    base, model = (kgmodels.load_model(out / name / kind) for kind in ("complex", "evidence"))
    graph = model.graph
    typical = [triple[:2] for triple in graph.named("test")[:300]]
    degrees = np.bincount(graph.train[:, ::2].ravel())
    hubs = [
        (graph.entities.ids[hub], r) for hub in degrees.argsort()[-10:] for _, r in typical[:10]
    ]
    times = [milliseconds(base, typical), milliseconds(model, typical), milliseconds(model, hubs)]
    times.append(milliseconds(model, typical, explain=True))
    return [name, *(f"{time:.2f} ms" for time in times)]


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("graphs", nargs="*", default=["fb15k-237", "wn18rr"])
    parser.add_argument("--out", type=Path, default=Path(".benchmarks"))
    options = parser.parse_args()
    header = ["graph", "ComplEx", "evidence", "ten largest hubs", "explained"]
    print_table(header, [measure(name, options.data, options.out) for name in options.graphs])


if __name__ == "__main__":
    main()
