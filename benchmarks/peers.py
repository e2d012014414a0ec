"""PyKEEN and PyG doing the same work as we do. They come with the `bench` extra."""

import logging
import math
import statistics
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import torch
from pykeen import models
from pykeen.evaluation import RankBasedEvaluator
from pykeen.losses import MarginRankingLoss
from pykeen.predict import predict_target
from pykeen.regularizers import PowerSumRegularizer
from pykeen.training import LCWATrainingLoop, SLCWATrainingLoop, TrainingCallback
from pykeen.triples import CoreTriplesFactory, TriplesFactory

from benchmarks.common import best_of, best_time, timed
from benchmarks.trials import Outcome, best_time_on, validation_mrr
from kgmodels.config import EmbeddingConfig
from kgmodels.graph import Graph
from kgmodels.model import TrainedModel, load_model
from kgmodels.models.embedding import decoders
from kgmodels.models.tables import TableRanker
from kgmodels.queries import AnswerIndex

for noisy in ("pykeen", "torch_max_mem"):
    logging.getLogger(noisy).setLevel(logging.ERROR)

# Each with the real numbers that one of its `embedding_dim` stands for.
COUNTERPARTS = {
    "transe": (models.TransE, 1),
    "distmult": (models.DistMult, 1),
    "complex": (models.ComplEx, 2),
    "simple": (models.SimplE, 2),
    "hole": (models.HolE, 1),
    "rescal": (models.RESCAL, 1),
    "rotate": (models.RotatE, 2),
    "conve": (models.ConvE, 1),
    "tucker": (models.TuckER, 1),
    "compgcn": (models.CompGCN, 1),
    "transh": (models.TransH, 1),
    "transr": (models.TransR, 1),
    "pairre": (models.PairRE, 1),
}
# PyKEEN's words for the rest of our sizes.
SIZES: dict[str, Callable[[Any], dict[str, Any]]] = {
    "transe": lambda config: {"scoring_fct_norm": config.norm},
    "conve": lambda config: {"output_channels": config.filters},
    "tucker": lambda config: {"relation_dim": config.relation_dim},
    "transr": lambda config: {"relation_dim": config.dim, "scoring_fct_norm": 2},
    "pairre": lambda _: {"p": 2},
    "compgcn": lambda config: {
        "encoder_kwargs": {
            "entity_representations_kwargs": {"embedding_dim": config.dim},
            "relation_representations_kwargs": {"embedding_dim": config.dim},
            "num_layers": config.layers,
            "layer_kwargs": {"composition": "multiplication"},
        }
    },
}
# The others build a [batch, entities, dim] tensor.
BY_PRODUCTS = models.ComplEx, models.DistMult, models.ConvE, models.TuckER, models.CompGCN


def _factory(graph: Graph, inverse: bool = False) -> CoreTriplesFactory:
    sizes = len(graph.entities), len(graph.relations)
    return CoreTriplesFactory(torch.from_numpy(graph.train), *sizes, create_inverse_triples=inverse)


def counterpart(factory: CoreTriplesFactory, name: str, config: Any, **options: Any) -> Any:
    kind, numbers = COUNTERPARTS[name]
    options |= SIZES.get(name, lambda _: {})(config)
    return kind(
        triples_factory=factory, embedding_dim=config.dim // numbers, random_seed=0, **options
    )


def _tables(model: Any) -> list[torch.Tensor]:
    tables = model.entity_representations, model.relation_representations
    return [next(table[0].parameters()).detach() for table in tables]


def pykeen_copy(ours: TrainedModel) -> Any:
    """PyKEEN's ComplEx or TransE holding our weights, which must not be reciprocal."""
    model = counterpart(_factory(ours.graph), ours.name, ours.config).to(ours.ranker.device)
    for table, weights in zip(_tables(model), ours.module.state_dict().values(), strict=True):
        if ours.name == "complex":
            weights = torch.stack(weights.chunk(2, 1), 2).flatten(1)
        table.copy_(weights[: len(table)])
    return model


def _our_copy(model: Any, graph: Graph, name: str, config: EmbeddingConfig) -> TableRanker:
    scorer, (entities, relations) = decoders()[name].scorer(config), _tables(model)
    if name == "complex":
        entities, relations = (torch.cat([x[:, ::2], x[:, 1::2]], 1) for x in (entities, relations))
    # PyKEEN puts each inverse right after its relation.
    forward = relations[::2] if config.reciprocal else relations
    backward = relations[1::2] if config.reciprocal else scorer.inverse(relations)
    return TableRanker(graph, scorer, entities, torch.cat([forward, backward]))


class _EnoughError(Exception):
    pass


class _Stopwatch(TrainingCallback):
    """Times each epoch from its first batch on, which leaves out PyKEEN's set-up."""

    def __init__(self, is_enough: Callable[[float, Any], bool]) -> None:
        super().__init__()
        self._is_enough, self._started, self.seconds = is_enough, 0.0, 0.0

    def pre_batch(self, **_: Any) -> None:
        self._started = self._started or perf_counter()

    def post_epoch(self, epoch: int, epoch_loss: float, **_: Any) -> None:
        self.seconds, self._started = self.seconds + perf_counter() - self._started, 0.0
        if self._is_enough(self.seconds, self.model):
            raise _EnoughError


def _train(
    graph: Graph,
    name: str,
    config: EmbeddingConfig,
    device: torch.device,
    is_enough: Callable[[float, Any], bool] = lambda *_: False,
) -> tuple[float, Any]:
    """With our configuration's sizes, start, optimizer and penalty."""
    factory = _factory(graph, inverse=config.reciprocal)
    start = partial(torch.nn.init.normal_, std=config.init_scale)
    options: dict[str, Any] = {"loss": "crossentropy"}
    if name == "complex":
        penalty = config.regularization and PowerSumRegularizer(weight=config.regularization, p=3)
        options["regularizer"] = penalty or None
    elif name == "transe":
        # By default it would also rescale every entity after each step, which we do not.
        loss = MarginRankingLoss(config.margin, reduction=config.reduction)
        options = {"loss": loss, "entity_constrainer": None}
    if name not in ("compgcn", "pairre"):  # These take no such start.
        options |= {"entity_initializer": start, "relation_initializer": start}
    model = counterpart(factory, name, config, **options).to(device)
    loop = LCWATrainingLoop
    if config.sampling != "all":
        sampler = {"num_negs_per_pos": config.negatives}
        loop = partial(SLCWATrainingLoop, negative_sampler_kwargs=sampler)
    watch = _Stopwatch(is_enough)
    training = loop(
        model=model,
        triples_factory=factory,
        optimizer=config.optimizer,
        optimizer_kwargs={"lr": config.learning_rate},
        automatic_memory_optimization=False,
    )
    batch_size = config.batch_size
    if name == "compgcn":
        # Ours counts facts and PyKEEN's counts queries. Both take the same number of steps.
        queries = len(AnswerIndex(graph.train, graph.stats).queries().anchors)
        batch_size = math.ceil(queries / math.ceil(len(graph.train) / batch_size))
    with suppress(_EnoughError):
        training.train(
            factory,
            config.epochs,
            batch_size,
            use_tqdm=False,
            callbacks=[watch],
            pin_memory=device.type == "cuda",
        )
    return watch.seconds, model


def epoch(graph: Graph, name: str, config: EmbeddingConfig, device: torch.device) -> Outcome:
    _train(replace(graph, train=graph.train[:3000]), name, config, device)
    runs = []
    seconds = best_of(lambda: runs.append(_train(graph, name, config, device)) or runs[-1][0])
    mrr = None
    if name in ("complex", "transe"):
        mrr = validation_mrr(graph, _our_copy(runs[-1][1], graph, name, config))
    return Outcome(seconds / config.epochs, mrr)


def to_quality(
    graph: Graph, config: EmbeddingConfig, device: torch.device, goal: float, most_seconds: float
) -> Outcome:
    mrrs = []

    def is_enough(seconds: float, model: Any) -> bool:
        mrrs.append(validation_mrr(graph, _our_copy(model, graph, "complex", config)))
        return mrrs[-1] >= goal or seconds > most_seconds

    return Outcome(_train(graph, "complex", config, device, is_enough)[0], max(mrrs))


def pykeen_evaluate(model: Any, graph: Graph, batch_size: int = 64) -> Any:
    test, *known = (torch.from_numpy(part) for part in (graph.test, graph.train, graph.valid))
    return RankBasedEvaluator().evaluate(
        model, test, batch_size=batch_size, additional_filter_triples=known, use_tqdm=False
    )


def fastest_evaluation(model: Any, graph: Graph, dim: int) -> Outcome:
    """At whichever batch size is fastest on a sample, which also warms it up."""
    sizes = (256, 1024, 4096) if model.device.type == "cuda" else (4, 32, 256)
    numbers = len(graph.entities) * dim
    if model.device.type == "cpu" and not isinstance(model, BY_PRODUCTS):
        sizes = tuple(size for size in (1, *sizes) if size == 1 or size * numbers < 2**27)
    sample, results = replace(graph, test=graph.test[: max(32, sizes[-1])]), []
    size = min(sizes, key=lambda size: timed(pykeen_evaluate, model, sample, size)[1])
    seconds = best_time(lambda: results.append(pykeen_evaluate(model, graph, size)))
    return Outcome(seconds, results[0].get_metric("mrr"))


def evaluation(folder: Path, device: torch.device) -> Outcome:
    ours = load_model(folder, device)
    return fastest_evaluation(pykeen_copy(ours), ours.graph, ours.config.dim)


def untrained_evaluation(graph: Graph, name: str, config: Any, device: torch.device) -> Outcome:
    factory = _factory(graph, inverse=name in ("conve", "compgcn"))
    return fastest_evaluation(counterpart(factory, name, config).to(device), graph, config.dim)


def prediction(folder: Path, device: torch.device) -> Outcome:
    """The median time for ten tails, marked if train holds them."""
    ours = load_model(folder, device)
    model, graph = pykeen_copy(ours), ours.graph
    numbering = (
        {name: i for i, name in enumerate(v.ids)} for v in (graph.entities, graph.relations)
    )
    factory = TriplesFactory(torch.from_numpy(graph.train), *numbering)

    def ask(head: str, relation: str) -> object:
        found = predict_target(model, head=head, relation=relation, triples_factory=factory)
        return found.add_membership_columns(known=factory).df.head(10)

    times = [timed(ask, head, relation)[1] for head, relation, _ in graph.named("test")[:200]]
    return Outcome(statistics.median(times))


def reading(path: Path) -> Outcome:
    return Outcome(best_time(lambda: TriplesFactory.from_path(path)))


def rgcn(graph: Graph, dim: int, blocks: int, device: torch.device) -> Outcome:
    from torch_geometric.nn import RGCNConv

    heads, relations, tails = torch.from_numpy(graph.train).to(device).T
    edges = torch.stack([torch.cat([heads, tails]), torch.cat([tails, heads])])
    kinds = torch.cat([relations, relations + len(graph.relations)])
    first, second = (
        RGCNConv(dim, dim, 2 * len(graph.relations), num_blocks=blocks).to(device) for _ in range(2)
    )
    vectors = torch.randn(len(graph.entities), dim, device=device, requires_grad=True)

    def step() -> None:
        second(first(vectors, edges, kinds).relu(), edges, kinds).sum().backward()

    # The first step pays for 20 GB of fresh pages.
    step()
    return Outcome(best_time_on(device, step))
