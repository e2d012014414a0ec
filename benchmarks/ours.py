"""Our work, as `trials.apart` runs it. `peers` has the other side, under the same names."""

from pathlib import Path
from time import perf_counter
from typing import Any

import torch

import kgmodels
from benchmarks.common import best_of, best_time
from benchmarks.trials import Outcome, best_time_on, validation_mrr
from kgmodels.catalogue import copy_model, resolve_config
from kgmodels.config import EmbeddingConfig, RGCNConfig
from kgmodels.encoders.rgcn import RGCN
from kgmodels.graph import Graph
from kgmodels.host import tune_allocator
from kgmodels.model import TrainedModel
from kgmodels.training import EpochReport, start_training

# As a worker's job does.
tune_allocator()


def epoch(graph: Graph, name: str, config: EmbeddingConfig, device: torch.device) -> Outcome:
    # The last epoch would validate, so it must never come.
    longer = config.model_copy(update=dict.fromkeys(("epochs", "validate_every"), 10**6))
    training = start_training(graph, name, longer, device)
    reports = (event for event in training.run() if isinstance(event, EpochReport))
    for _ in range(config.epochs):
        next(reports)
    mrr = validation_mrr(graph, training.result().ranker)
    return Outcome(best_of(lambda: next(reports).seconds), mrr)


def to_quality(graph: Graph, config: EmbeddingConfig, device: torch.device, goal: float) -> Outcome:
    """From the call to the first epoch at the goal. The checks for it are not counted."""
    started, seconds = perf_counter(), 0.0
    training = start_training(graph, "complex", config, device)
    for event in training.run():
        if isinstance(event, EpochReport):
            seconds += perf_counter() - started
            if (mrr := validation_mrr(graph, training.result().ranker)) >= goal:
                break
            started = perf_counter()
    return Outcome(seconds, mrr)


def paper_step(graph: Graph, name: str) -> Outcome:
    """An epoch of these recipes is one step. The first is left out, as it compiles."""
    training = start_training(graph, name, resolve_config(name, "paper", {}, graph.stats))
    reports = (event for event in training.run() if isinstance(event, EpochReport))
    next(reports)
    return Outcome(best_of(lambda: next(reports).seconds))


def evaluation(folder: Path, device: torch.device) -> Outcome:
    model = kgmodels.load_model(folder, device)
    mrr = model.evaluate().metrics["filtered"]["both"]["mrr"]
    return Outcome(best_time(lambda: model.evaluate().metrics), mrr)


def untrained_evaluation(graph: Graph, name: str, config: Any, device: torch.device) -> Outcome:
    """Each time from a copy, so that whatever a ranker works out once is counted too."""
    module = start_training(graph, name, config, device).result().module
    copies = [TrainedModel(copy_model(module, graph, device)) for _ in range(4)]
    copies.pop().evaluate()
    return Outcome(best_time(lambda: copies.pop().evaluate().metrics))


def reading(path: Path, graph: Graph) -> Outcome:
    # PyKEEN does not split. Nor do we, when given one triple each as valid and test.
    others = [graph.named(split)[:1] for split in ("valid", "test")]
    return Outcome(best_time(lambda: kgmodels.load_graph(path, *others)))


def rgcn(graph: Graph, dim: int, blocks: int, device: torch.device) -> Outcome:
    config = RGCNConfig(dim=dim, layers=2, blocks=blocks, normalizer="relation", init_scale=1)
    encoder = RGCN(config, graph, torch.Generator(device))
    return Outcome(best_time_on(device, lambda: encoder(None)[0].sum().backward()))
