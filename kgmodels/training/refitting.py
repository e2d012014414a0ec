"""Weights that were measured on a split, trained on briefly with the facts that it held out."""

import math
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import cast

import numpy as np
import torch

from kgmodels.catalogue import copy_model, resolve_config
from kgmodels.config import (
    EmbeddingConfig,
    EncoderConfig,
    EnsembleConfig,
    EvidenceConfig,
    RulesConfig,
    TrainingConfig,
)
from kgmodels.graph import HELD_OUT, Graph, Triples
from kgmodels.model import TrainedModel
from kgmodels.models.blend import Blend
from kgmodels.models.embedding import decoders
from kgmodels.module import Model
from kgmodels.prediction.known import with_known
from kgmodels.serving import Serving
from kgmodels.training.base import Setup
from kgmodels.training.trainer import Trainer
from kgmodels.training.warm_start import ADAGRAD_RATE_SHARE

EPOCH_SHARE = 0.1


def finish(
    model: TrainedModel, device: torch.device, refit: bool | None, confidence: bool
) -> Generator[float, None, TrainedModel]:
    """Refit it and fit its confidence. It yields often, so that the caller can stop it."""
    module, graph = model.module, model.module.graph
    splits = graph.drawn if refit is None else HELD_OUT * refit
    facts = with_known(graph, splits)
    if module.device.type != device.type:
        module = copy_model(module, graph, device)
    added = facts.train[len(graph.train) :]
    # Each half is hidden while the other is known, so that a fact's mirror may be there or not.
    halves = list(np.array_split(np.random.default_rng(model.config.seed).permutation(added), 2))
    refitted = (yield from _refit(module, facts, halves)) if len(added) else None

    fitted = measured = None
    if confidence:
        from kgmodels.training.confidence.fitting import fit_confidence  # Numba is slow to load.

        fitted = yield from fit_confidence(module, facts, halves if len(added) else [graph.valid])
        if graph.has_negatives:
            measured = (
                (yield from fit_confidence(module, graph, [graph.valid])) if len(added) else fitted
            )
    serving = Serving(splits, refitted, fitted, measured)
    return TrainedModel(model.module, model.inherited, model.dataset, serving)


def completed(
    steps: Generator[float, None, TrainedModel], on_step: Callable[[], object] = lambda: None
) -> TrainedModel:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            model: TrainedModel = end.value
            return model
        on_step()


def _refit(model: Model, facts: Graph, halves: list[Triples]) -> Generator[float, None, Model]:
    config, name = model.config, model.name
    refitted: Model
    if isinstance(config, EnsembleConfig):
        assert isinstance(model, Blend)
        members = []
        for member in model.members:
            members.append((yield from _refit(member, facts, halves)))
        refitted = Blend(config, members, model.weights, ())
    elif isinstance(config, RulesConfig):
        from kgmodels.training.reranking.rules import refit_rules

        refitted = yield from refit_rules(model, facts)
    elif isinstance(config, EvidenceConfig):
        from kgmodels.training.reranking.fitting import refit_evidence

        base = yield from _refit(cast(Model, model.base), facts, halves)
        refitted = yield from refit_evidence(model, base, halves)
    else:
        assert isinstance(config, TrainingConfig)
        if isinstance(config, EncoderConfig):
            # What is kept of an encoder is its vectors, so they go on as its decoder's tables.
            name, own = config.decoder, decoders()[config.decoder].config_class.model_fields
            shaping = (own.keys() - EmbeddingConfig.model_fields.keys()) | {
                "dim",
                "seed",
                "reciprocal",
                "fact_weights",
            }
            config = resolve_config(
                name, "default", config.model_dump(include=shaping), facts.stats
            )
        epochs = math.ceil(EPOCH_SHARE * min(config.epochs, model.config.epochs))
        rate = ADAGRAD_RATE_SHARE * cast(TrainingConfig, config).learning_rate
        brief = config.model_copy(
            update={"epochs": epochs, "validate_every": epochs, "learning_rate": rate}
        )
        unmeasured = replace(facts, valid=facts.valid[:0])
        trainer = Trainer(Setup(name, unmeasured, model.device), cast(TrainingConfig, brief), model)
        yield from (0.0 for _ in trainer.run())
        return copy_model(trainer.result().module, facts, model.device)
    refitted.name = name
    return refitted.requires_grad_(False)
