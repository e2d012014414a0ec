"""Take a generated graph through the real service with default settings, from upload to /predict.

    python -m benchmarks.scale [--size 0.1 --like-full]

Size 1 is a million entities and ten million triples. The run is cancelled and resumed once, after
its first epoch. Memory is the sum of the service's processes' resident sizes, ten times a second.
The default recipe follows a graph's size, so to measure growth, --like-full keeps that of size 1.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np
import psutil

from benchmarks import synthetic
from benchmarks.common import print_table, timed
from kgmodels.catalogue import Settings, find_model
from kgmodels.evaluation.metrics import summarise
from kgmodels.evaluation.ranks import Ranking
from kgmodels.graph import SPLITS, Graph, GraphStats
from kgmodels.graph.audit import audit
from kgmodels.training import start_training
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import results
from kgmodels_store.storage.periodic import repeating
from tests.support.rows import stored_run
from tests.support.service import ENDED, Service, ok

MOST_BYTES = 12e9
QUESTIONS, SAMPLE = 50, 2000
FULL = GraphStats(1_000_000, 500, 9_960_000, 20_000, 20_000, described=0)
RUN = 1


class Stages:
    """Each stage's time and peak memory. A stage that is entered again adds up."""

    def __init__(self, service: Service) -> None:
        self._service, self._name, self._since = service, "", perf_counter()
        self.seconds, self.peaks = Counter[str](), Counter[str]()

    def enter(self, name: str) -> None:
        if name != self._name:
            self.sample()
            self.seconds[self._name] += (spent := perf_counter() - self._since)
            if self._name:
                peak = self.peaks[self._name] / 1e9
                print(f"{self._name}: {spent:.2f} s, {peak:.1f} GB", flush=True)
            self._name, self._since = name, perf_counter()

    @contextmanager
    def during(self, name: str) -> Iterator[None]:
        self.enter(name)
        yield
        self.enter("")

    def sample(self) -> None:
        server, resident = self._service.server, 0
        for process in (server.process, *server.descendants()):
            with suppress(psutil.NoSuchProcess):
                resident += process.memory_info().rss
        self.peaks[self._name] = max(self.peaks[self._name], resident)


def train(service: Service, stages: Stages, config: Settings) -> dict[str, str]:
    ok(service.http.post("/api/runs", json={"dataset": "graph", "config": config}))
    renewals, interrupted = set(), False
    while (run := stored_run(service.database, RUN)).status not in ENDED:
        stages.enter(f"run: {run.phase or 'preparing'}")
        renewals.add((run.attempt, run.lease_expires_at or 0))
        if run.epoch and not interrupted:
            interrupted = True
            with stages.during("cancel, with the state saved"):
                ok(service.http.post(f"/api/runs/{RUN}/cancel"))
                service.wait(RUN, "cancelled")
            ok(service.http.post(f"/api/runs/{RUN}/resume"))
        sleep(0.2)
    stages.enter("")
    print(log := "\n".join(service.log(RUN)), flush=True)
    assert (run.status, run.crashes) == ("succeeded", 0), run.error
    leases = sorted(lease for lease in renewals if lease[1])
    gaps = [later[1] - lease[1] for lease, later in pairwise(leases) if lease[0] == later[0]]
    saves = [float(seconds) for seconds in re.findall(r"Saved the state in (\S+) s", log)]
    return {
        "recipe": f"{run.model}, dim {run.config['dim']}, {run.config['epochs']} epochs",
        "saving a state, median": f"{median(saves):.1f} s, {len(saves)} times",
        "longest time between heartbeats": f"{max(gaps, default=0):.1f} s",
        "test MRR": f"{run.metrics['test']['filtered']['both']['mrr']:.3f}",
    }


def predict(service: Service, stages: Stages, graph: Graph) -> dict[str, str]:
    def milliseconds(triples: np.ndarray, role: str, column: int) -> str:
        questions = [
            {role: graph.entities.ids[triple[column]], "relation": graph.relations.ids[triple[1]]}
            for triple in triples[:: 1 + len(triples) // QUESTIONS]
        ]
        seconds = [timed(service.get, "/predict", explain=True, **asked)[1] for asked in questions]
        return f"{1000 * median(seconds):.0f} ms"

    with stages.during("first /predict, which loads the model"):
        milliseconds(graph.test[:1], "head", 0)
    of_hub = graph.train[graph.train[:, 2] == np.bincount(graph.train[:, 2]).argmax()]
    with stages.during("more predictions"):
        return {
            "/predict with paths, median": milliseconds(graph.test, "head", 0),
            f"the same for a hub of {len(of_hub):,} triples": milliseconds(of_hub, "tail", 2),
        }


def measure(service: Service, stages: Stages, file: Path, config: Settings) -> dict[str, str]:
    with stages.during("upload, with split and audit"):
        dataset = service.upload("graph", train=file)
    graph = datasets.load_graph(service.database, dataset["id"])
    print(graph)
    figures = train(service, stages, config) | predict(service, stages, graph)
    with (
        stages.during("model download"),
        service.http.stream("GET", f"/api/runs/{RUN}/model") as model,
    ):
        size = sum(map(len, model.raise_for_status().iter_raw()))
    return figures | {"model size": f"{size / 1e6:,.0f} MB"}


def in_process(service: Service) -> dict[str, str]:
    """What the service does not tell apart: the audit, a training step, and the base's quality."""
    model = results.load_model(service.database, RUN)
    graph, figures = model.graph, {"the audit alone": f"{timed(audit, model.graph)[1]:.2f} s"}
    sample = np.random.default_rng(0).permutation(graph.stats.test)[:SAMPLE]
    ranking = Ranking(graph, graph.test[sample], known=SPLITS)
    list(ranking.run(model.ranker.base))
    with service.database.read() as session:
        ranks = ranking.ranks, results.ranks(session, RUN, "test")[..., sample]
    figures[f"MRR on {len(sample):,} test triples, base and evidence"] = " and ".join(
        f"{summarise(filtered)['mrr']:.3f}" for filtered, _ in ranks
    )
    events = start_training(graph, model.name, model.config).run()
    steps = [timed(next, events, None)[1] for _ in range(120)][20:]
    return figures | {"a training step, median": f"{1000 * median(steps):.1f} ms"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1.0)
    parser.add_argument("--epochs", type=int, help="by default the recipe's")
    parser.add_argument("--like-full", action="store_true")
    asked = parser.parse_args()
    config = find_model("evidence").recipes["default"].settings(FULL) if asked.like_full else {}
    config = {**config, "epochs": asked.epochs} if asked.epochs else config
    with TemporaryDirectory() as folder, Service(Path(folder)) as service:
        synthetic.write(file := Path(folder, "graph.tsv"), asked.size)
        stages = Stages(service)
        with repeating(stages.sample, 0.1):
            figures = measure(service, stages, file, config)
        rows = [
            [name, f"{seconds:.2f} s", f"{stages.peaks[name] / 1e9:.1f} GB"]
            for name, seconds in stages.seconds.items()
            if name
        ]
        print_table(["stage", "time", "peak memory"], rows)
        print_table(["measure", "figure"], list(map(list, figures.items())))
        service.stop()
        print_table(["in one process", "figure"], list(map(list, in_process(service).items())))
    assert max(stages.peaks.values()) <= MOST_BYTES, "The service took more than 12 GB."


if __name__ == "__main__":
    main()
