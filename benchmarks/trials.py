"""What both sides of a speed comparison agree on, and running one side in a process of its own."""

import importlib
import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from benchmarks.common import best_time
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph
from kgmodels.ranker import Ranker


@dataclass(frozen=True)
class Outcome:
    seconds: float
    mrr: float | None = None
    peak_bytes: int | None = None


def apart(side: str, work: str, *arguments: Any) -> Outcome:
    """Run `work` of the module `side` in a new process, which imports only that side."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, side, work, *arguments).result()


def _with_peak(side: str, work: str, *arguments: Any) -> Outcome:
    outcome = getattr(importlib.import_module(f"benchmarks.{side}"), work)(*arguments)
    if torch.cuda.is_initialized():
        return replace(outcome, peak_bytes=torch.cuda.max_memory_allocated())
    # Unlike getrusage, this forgets the parent's peak.
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return replace(outcome, peak_bytes=1024 * int(kibibytes))


def best_time_on(device: torch.device, work: Callable[[], object]) -> float:
    def finish() -> None:
        work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)

    return best_time(finish)


def validation_mrr(graph: Graph, ranker: Ranker) -> float:
    ranking = Ranking(graph, graph.valid, known=SPLITS)
    for _ in ranking.run(ranker):
        pass
    return summarise(ranking.ranks[0])["mrr"]
