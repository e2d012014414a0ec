"""Real services, stocked with trained models that are kept on disk between benchmarks."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from urllib.parse import urlencode

import numpy as np
import psutil

import kgmodels
from kgmodels.catalogue import copy_model, resolve_config
from kgmodels.graph import Graph, Vocabulary
from kgmodels.model import TrainedModel
from kgmodels.queries import AnswerIndex
from tests.support.processes import until
from tests.support.servers import Postgres, Redis
from tests.support.service import Service

DEPLOYMENTS = ("sqlite", "postgres")
KEPT_MODELS = Path(".benchmarks/brief")


@contextmanager
def deployed(deployment: str, workers: int = 1) -> Iterator[Service]:
    with ExitStack() as stack:
        urls = {}
        if deployment == "postgres":
            urls["database_url"] = stack.enter_context(Postgres(fsync=True)).new_database()
            urls["broker_url"] = stack.enter_context(Redis()).new_database()
        folder = Path(stack.enter_context(TemporaryDirectory()))
        yield stack.enter_context(Service(folder, workers=workers, **urls))


def ready_worker(service: Service) -> None:
    """Wait until the worker has imported PyTorch for its next job, and all is quiet."""
    until(lambda: service.get("/api/workers")["items"])

    def seconds_used() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in service.server.descendants())

    def is_quiet() -> bool:
        with suppress(psutil.NoSuchProcess):
            before = seconds_used()
            sleep(0.3)
            return seconds_used() - before < 0.03
        return False

    until(is_quiet)


def kept_model(folder: Path, graph: Graph, name: str, *parts: Path, **settings: object) -> Path:
    """`folder`, holding a model that is built on `parts` or else trained briefly."""
    if (folder / "model.json").exists():
        return folder
    if name == "evidence":
        model = kgmodels.train(graph, name, base=kgmodels.load_model(parts[0]), progress=False)
    elif name == "ensemble":
        members = list(map(kgmodels.load_model, parts))
        model = kgmodels.train(graph, name, members=members, weights=[0.5, 0.5], progress=False)
    else:
        model = _barely_trained(graph, name, settings)
    model.save(folder)
    return folder


def _barely_trained(graph: Graph, name: str, settings: dict[str, object]) -> TrainedModel:
    """Of the size that the whole graph gets. What the vectors hold does not change their speed."""
    config = resolve_config(name, "default", settings, graph.stats).model_dump()
    bare = Vocabulary(graph.entities.ids)
    part = replace(graph, entities=bare, train=graph.train[:5000], valid=graph.valid[:10])
    model = kgmodels.train(part, name, progress=False, **config | {"epochs": 1})
    return TrainedModel(copy_model(model.module, graph, model.ranker.device))


def distinct_queries(graph: Graph, most: int) -> list[dict[str, str]]:
    """Questions for tails and heads that train answers, in a fixed random order."""
    queries = AnswerIndex(graph.train, graph.stats).queries()
    chosen = np.random.default_rng(0).permutation(len(queries.anchors))[:most]
    sides, relations = np.divmod(queries.relations[chosen], len(graph.relations))
    return [
        {("head", "tail")[side]: graph.entities.ids[anchor], "relation": graph.relations.ids[which]}
        for side, anchor, which in zip(sides, queries.anchors[chosen], relations, strict=True)
    ]


def predict_paths(queries: list[dict[str, str]], run_id: int) -> Iterator[str]:
    return iter([f"/predict?{urlencode(query | {'run': run_id})}" for query in queries])
