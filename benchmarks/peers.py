"""PyKEEN and PyG doing the same work as we do. They come with the `bench` extra."""

import logging
from collections.abc import Callable
from time import perf_counter
from typing import Any

import torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.models import ComplEx, TransE
from pykeen.training import LCWATrainingLoop, SLCWATrainingLoop, TrainingCallback
from pykeen.triples import CoreTriplesFactory

from kgmodels.graph import Graph
from kgmodels.model import TrainedModel

logging.getLogger("pykeen").setLevel(logging.ERROR)


def _factory(graph: Graph, inverse: bool = False) -> CoreTriplesFactory:
    sizes = len(graph.entities), len(graph.relations)
    return CoreTriplesFactory(torch.from_numpy(graph.train), *sizes, create_inverse_triples=inverse)


class _Stopwatch(TrainingCallback):
    """Times an epoch from its first batch on, which leaves out PyKEEN's set-up."""

    started = seconds = 0.0

    def pre_batch(self, **_: Any) -> None:
        self.started = self.started or perf_counter()

    def post_epoch(self, epoch: int, epoch_loss: float, **_: Any) -> None:
        self.seconds = perf_counter() - self.started


def pykeen_epoch(graph: Graph, name: str, config: Any, device: torch.device) -> float:
    """Seconds for one epoch with our configuration's sizes and optimizer."""
    factory = _factory(graph, inverse=config.reciprocal)
    shared = {"triples_factory": factory, "random_seed": 0}
    if name == "complex":
        model = ComplEx(
            embedding_dim=config.dim // 2, loss="crossentropy", regularizer=None, **shared
        )
    else:
        model = TransE(embedding_dim=config.dim, scoring_fct_norm=config.norm, **shared)
    common = {
        "model": model.to(device),
        "triples_factory": factory,
        "optimizer": config.optimizer,
        "optimizer_kwargs": {"lr": config.learning_rate},
        "automatic_memory_optimization": False,
    }
    if config.sampling == "all":
        loop = LCWATrainingLoop(**common)
    else:
        sampler = {"num_negs_per_pos": config.negatives}
        loop = SLCWATrainingLoop(negative_sampler_kwargs=sampler, **common)
    watch = _Stopwatch()
    loop.train(factory, 1, config.batch_size, use_tqdm=False, callbacks=[watch])
    return watch.seconds


def pykeen_copy(ours: TrainedModel) -> Any:
    """PyKEEN's ComplEx or TransE holding our weights, which must not be reciprocal."""
    graph, config, tensors = ours.graph, ours.config, ours.ranker.tensors()
    entities, relations = tensors["entities"], tensors["relations"][: len(graph.relations)]
    shared = {"triples_factory": _factory(graph), "random_seed": 0}
    if ours.name == "complex":
        model = ComplEx(embedding_dim=config.dim // 2, regularizer=None, **shared)
        entities, relations = (
            torch.stack(x.chunk(2, 1), 2).flatten(1) for x in (entities, relations)
        )
    else:
        model = TransE(embedding_dim=config.dim, scoring_fct_norm=config.norm, **shared)
    model.to(ours.ranker.device)
    for table, weights in (
        (model.entity_representations, entities),
        (model.relation_representations, relations),
    ):
        next(table[0].parameters()).detach().copy_(weights)
    return model


def pykeen_evaluate(model: Any, graph: Graph, batch_size: int = 64) -> Any:
    test, *known = (torch.from_numpy(part) for part in (graph.test, graph.train, graph.valid))
    return RankBasedEvaluator().evaluate(
        model, test, batch_size=batch_size, additional_filter_triples=known, use_tqdm=False
    )


def pyg_rgcn(graph: Graph, dim: int, blocks: int, device: torch.device) -> Callable[[], object]:
    """A function that runs two layers over the whole graph, forward and back."""
    from torch_geometric.nn import RGCNConv

    heads, relations, tails = torch.from_numpy(graph.train).to(device).T
    edges = torch.stack([torch.cat([heads, tails]), torch.cat([tails, heads])])
    kinds = torch.cat([relations, relations + len(graph.relations)])
    first, second = (
        RGCNConv(dim, dim, 2 * len(graph.relations), num_blocks=blocks).to(device) for _ in range(2)
    )
    vectors = torch.randn(len(graph.entities), dim, device=device, requires_grad=True)
    return lambda: second(first(vectors, edges, kinds).relu(), edges, kinds).sum().backward()
