"""What the benchmarks share: finding a graph, and timing work."""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import kgmodels
from kgmodels.graph import Graph
from kgmodels.host import tune_allocator


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    tune_allocator()  # As a worker's job does.
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--data",
        type=Path,
        help="a folder with one folder per graph, holding its splits and any entities file, or a "
        "saved graph; without it, graphs are downloaded, and have no descriptions",
    )
    return parser


@cache
def find_graph(name: str, data: Path | None) -> Graph:
    if name == "sample":
        return kgmodels.sample_graph()
    if name == "large":
        from benchmarks import synthetic  # It needs Polars, which training does without.

        return kgmodels.load_graph(synthetic.generate(size=0.1))
    if data is None:
        return kgmodels.load_benchmark(name)
    if (data / name / "graph.json").exists():
        return Graph.load(data / name)
    return kgmodels.load_graph(data / name)


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    started = perf_counter()
    return work(*arguments, **options), perf_counter() - started


def best_of(measure: Callable[[], float]) -> float:
    """The best of three, or the one time of work so long that its start-up no longer shows."""
    times = [measure()]
    while len(times) < 3 and times[-1] < 8:
        times.append(measure())
    return min(times)


def best_time(work: Callable[[], object]) -> float:
    return best_of(lambda: timed(work)[1])


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
