"""One step of learning: by autograd for any module, and a faster one for vectors and a score."""

from abc import ABC, abstractmethod
from dataclasses import replace

import torch
from torch import Generator, Tensor, nn
from torch.func import functional_call

from kgmodels.checkpoint import nest, unnest
from kgmodels.config import EncoderConfig, TrainingConfig
from kgmodels.encoders.table import Table
from kgmodels.environment import mixed_precision
from kgmodels.graph import Graph
from kgmodels.kernels.rows import Scratch
from kgmodels.models.network import QUERIES_AT_ONCE, Network
from kgmodels.module import Batch, Model
from kgmodels.training.batches import Batches, FactBatches, QueryBatches
from kgmodels.training.gradients import EntityReader
from kgmodels.training.objective import Objective
from kgmodels.training.optimizer import Optimizer
from kgmodels.training.replay import ReplayedStep


class Step(ABC):
    batches: Batches

    def __init__(self, module: nn.Module, config: TrainingConfig) -> None:
        self.optimizer = Optimizer(
            dict(module.named_parameters()), config.optimizer, config.learning_rate
        )

    @abstractmethod
    def __call__(self, batch: Batch, generator: Generator) -> Tensor:
        """Learn from one batch, and return its loss without waiting for the device."""

    def begin_epoch(self) -> None:  # noqa: B027
        """Anything that comes before an epoch's first step."""

    def kept(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """The `state_dict` of the model that answers, given that of the module being trained."""
        return weights


class AutogradStep(Step):
    def __init__(
        self, model: Model, config: TrainingConfig, graph: Graph, device: torch.device
    ) -> None:
        super().__init__(model, config)
        self._model, self._config = model, config
        self.batches = QueryBatches(graph, config, device, even=True)

    def __call__(self, batch: Batch, generator: Generator) -> Tensor:
        with mixed_precision(self._config, generator.device):
            loss = self._model.loss(batch)
        loss.backward()
        self.optimizer.step()
        return loss.detach()


class VectorStep(Step):
    """Only the entity vectors that a batch reads get a gradient, and the softmax's is derived."""

    def __init__(self, network: Network, graph: Graph, device: torch.device) -> None:
        super().__init__(network, network.config)
        self._network, self._config, scorer = network, network.config, network.scorer
        self._table = network.encoder if isinstance(network.encoder, Table) else None
        by_query = self._table is not None and not self._config.samples_per_fact
        kind = QueryBatches if by_query else FactBatches
        self.batches = kind(graph, self._config, device, even=scorer.has_layers)
        self._scratch = Scratch(device)
        self._objective = Objective(scorer, graph, self._scratch, device)
        is_plain = not (scorer.has_layers or scorer.defines("loss") or scorer.defines("against"))
        # An encoder's shapes change with every sample of edges, so its steps cannot be recorded.
        can_record = device.type == "cuda" and self._table and (is_plain or scorer.replayable)
        self._replay = ReplayedStep() if can_record else None

    def __call__(self, batch: Batch, generator: Generator) -> Tensor:
        if self._replay:
            return self._replay(self._step, batch, generator)
        return self._step(batch, generator)

    def begin_epoch(self) -> None:
        if self._table and self._config.normalize_entities:
            vectors = self._table.vectors.detach()
            nn.functional.normalize(vectors, out=vectors)

    @torch.no_grad()
    def kept(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        entities, relations = functional_call(self._network, weights, tie_weights=False)
        tables = {"entities": entities, "relations": relations}
        return tables | nest("scorer", unnest("scorer", weights))

    def _step(self, batch: Batch, generator: Generator) -> Tensor:
        vectors, relations = self._network(generator, batch.facts)
        reader = EntityReader(vectors, self._scratch)
        if self._table:
            loss = self._objective.backward(batch, reader, relations, generator)
            self.optimizer.update("encoder.vectors", reader.gradient())
        else:
            loss, read = vectors.new_zeros(()), relations.detach().requires_grad_()
            for start in range(0, len(batch.anchors), QUERIES_AT_ONCE):
                part = _some_queries(batch, slice(start, start + QUERIES_AT_ONCE))
                loss += self._objective.backward(part, reader, read, generator)
                gradient = reader.dense_gradient()
            assert read.grad is not None
            torch.autograd.backward([vectors, relations], [gradient, read.grad])
        if isinstance(self._config, EncoderConfig) and self._config.clip_norm:
            nn.utils.clip_grad_norm_(self._network.parameters(), self._config.clip_norm)
        self.optimizer.step()
        return loss


def _some_queries(batch: Batch, part: slice) -> Batch:
    fields = "anchors", "relations", "weights", "answers", "answer_weights"
    return replace(batch, **{name: getattr(batch, name)[part] for name in fields})
