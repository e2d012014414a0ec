"""The same sweep with and without pruning, over two workers, each restarted midway.

    python -m benchmarks.sweep FOLDER

FOLDER holds CoDEx-S's train, valid and test files. The sweep is over ComplEx's built-in space.
Both sweeps try the same random configurations, so they differ by pruning alone. With
`--sampler tpe` they part ways after ten results.

The exit code is 1 unless both make exactly their trials, and pruning at least halves the epochs
with a best validation MRR that is at most 0.005 lower.
"""

import argparse
import os
import sys
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.common import print_table
from tests.support.processes import until
from tests.support.service import Service, ok

HEADER = ["", "Trials", "Pruned", "Epochs", "Best validation MRR", "The recipe's", "Time"]


def run_sweep(service: Service, plan: dict, workers: int) -> dict:
    """The ended sweep, with its runs and its seconds. The restart's own time is left out."""
    until(lambda: service.get("/api/workers")["total"] == workers)
    started = perf_counter()
    sweep_id = ok(service.http.post("/api/sweeps", json=plan))["id"]
    path = f"/api/sweeps/{sweep_id}"
    until(lambda: service.get(path)["progress"] >= 0.5, seconds=3600, pause=0.5)
    assert service.get(path)["status"] == "running", "it ended before it could be restarted"
    stopped = perf_counter()
    service.stop()
    service.start()
    until(lambda: service.get("/api/workers")["total"] == workers)
    away = perf_counter() - stopped
    until(lambda: service.get(path)["status"] != "running", seconds=3600, pause=0.5)
    seconds = perf_counter() - started - away
    runs = service.get("/api/runs", sweep=sweep_id, limit=1000)["items"][::-1]
    return service.get(path) | {"runs": runs, "seconds": seconds}


def overheads(runs: list[dict]) -> list[float]:
    """The seconds from a trial's start to the next on its worker that were not spent training."""
    in_turn = sorted(runs, key=lambda run: (run["worker"], run["started_at"]))
    return [
        (began(later) - began(run)).total_seconds() - run["training_seconds"]
        for run, later in pairwise(in_turn)
        if run["worker"] == later["worker"] and run["attempt"] == later["attempt"] == 1
    ]


def began(run: dict) -> datetime:
    return datetime.fromisoformat(run["started_at"])


def describe(name: str, sweep: dict) -> list[str]:
    runs = sweep["runs"]
    return [
        name,
        str(len(runs)),
        str(sweep["counts"]["pruned"]),
        str(sweep["epochs"]),
        f"{sweep['best']['valid_mrr']:.4f}",
        f"{runs[0]['metrics']['valid']['filtered']['both']['mrr']:.4f}",
        f"{sweep['seconds']:.0f} s",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name, default in (("trials", 30), ("dim", 128), ("epochs", 24), ("sampler-seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--sampler", choices=["random", "tpe"], default="random")
    asked = parser.parse_args()
    plan = {
        "dataset": "graph",
        "model": "complex",
        "config": {"dim": asked.dim, "epochs": asked.epochs},
        "trials": asked.trials,
        "sampler": asked.sampler,
        "sampler_seed": asked.sampler_seed,
    }
    os.environ.pop("OMP_NUM_THREADS", None)  # `serve` shares the cores out by itself.
    with TemporaryDirectory() as home, Service(Path(home), workers=asked.workers) as service:
        service.upload("graph", asked.folder)
        pruned, whole = (
            run_sweep(service, plan | {"prune": prune}, asked.workers) for prune in (True, False)
        )

    print_table(HEADER, [describe("Pruned", pruned), describe("Unpruned", whole)])
    runs = pruned["runs"] + whole["runs"]
    print("Devices:", *{run["device_name"] for run in runs})
    print("Trials that the restarts interrupted:", sum(run["attempt"] > 1 for run in runs))
    for name, sweep in (("pruned", pruned), ("unpruned", whole)):
        print(f"Median overhead per trial, {name}: {median(overheads(sweep['runs'])):.2f} s")
    numbers = list(range(1, asked.trials + 1))
    checks = {
        "exactly the trials asked for, none lost": all(
            [run["trial"] for run in sweep["runs"]] == numbers
            and sweep["counts"]["succeeded"] + sweep["counts"]["pruned"] == asked.trials
            for sweep in (pruned, whole)
        ),
        "spread over all workers": len({run["worker"] for run in pruned["runs"]}) == asked.workers,
        "at most half the epochs": pruned["epochs"] <= whole["epochs"] / 2,
        "best MRR within 0.005": pruned["best"]["valid_mrr"] >= whole["best"]["valid_mrr"] - 0.005,
    }
    for name, holds in checks.items():
        print(f"{'yes' if holds else 'NO':3} {name}")
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main())
