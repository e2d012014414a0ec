"""The trainable whole: an encoder of entities, a table of relations, and one step on them."""

from dataclasses import replace

import torch
from torch import Generator, Tensor, nn

from kgmodels.config import EncoderConfig
from kgmodels.encoders.table import Encoder, Table, random_vectors
from kgmodels.graph import Graph
from kgmodels.kernels.rows import Scratch
from kgmodels.models.scorer import Scorer
from kgmodels.training.batches import Batch
from kgmodels.training.gradients import EntityReader
from kgmodels.training.objective import Objective
from kgmodels.training.optimizer import Optimizer
from kgmodels.training.replay import ReplayedStep

# An encoder's batch may be the whole graph. Its loss is taken this many queries at a time.
QUERIES_AT_ONCE = 4096


class Network(nn.Module):
    def __init__(
        self, scorer: Scorer, encoder: Encoder, relations: int, generator: Generator
    ) -> None:
        super().__init__()
        self.scorer, self.encoder, config = scorer, encoder, scorer.config
        rows = relations * (2 if config.reciprocal else 1)
        noise = random_vectors(rows, scorer.relation_size, config, generator)
        if config.init == "transe":
            noise = nn.functional.normalize(noise)
        self.relations = nn.Parameter(scorer.start_relations(noise, generator))

    def directed_relations(self) -> Tensor:
        if self.scorer.config.reciprocal:
            return self.relations
        return torch.cat([self.relations, self.scorer.inverse(self.relations)])

    def forward(self) -> tuple[Tensor, Tensor]:
        """The entity vectors and directed relations that predictions are made from."""
        return self.encoder(), self.directed_relations()


class Stepper:
    def __init__(self, network: Network, graph: Graph, device: torch.device) -> None:
        self._network, self._config = network, network.scorer.config
        self._parameters = dict(network.named_parameters())
        self._scratch = Scratch(device)
        self._objective = Objective(network.scorer, graph, self._scratch, device)
        self.optimizer = Optimizer(self._parameters, self._config)
        # An encoder's shapes change with every sample of edges, so its steps cannot be recorded.
        can_record = device.type == "cuda" and isinstance(network.encoder, Table)
        self._replay = ReplayedStep() if can_record else None

    def step(self, batch: Batch, generator: Generator) -> Tensor:
        """Learn from one batch, and return its loss without waiting for the device."""
        if self._replay:
            return self._replay(self._step, batch, generator)
        return self._step(batch, generator)

    def _step(self, batch: Batch, generator: Generator) -> Tensor:
        network = self._network
        if isinstance(network.encoder, Table):
            reader = EntityReader(network.encoder.vectors, self._scratch)
            loss = self._objective.backward(batch, reader, network.directed_relations(), generator)
            self.optimizer.update("encoder.vectors", reader.gradient())
        else:
            loss = self._backward_through_encoder(batch, generator)
        for name, parameter in self._parameters.items():
            if parameter.grad is not None:
                self.optimizer.update(name, parameter.grad)
                parameter.grad = None
        return loss

    def _backward_through_encoder(self, batch: Batch, generator: Generator) -> Tensor:
        network = self._network
        vectors: Tensor = network.encoder(generator, batch.facts)
        reader, loss = EntityReader(vectors, self._scratch), vectors.new_zeros(())
        for start in range(0, len(batch.anchors), QUERIES_AT_ONCE):
            part = _some_queries(batch, slice(start, start + QUERIES_AT_ONCE))
            loss += self._objective.backward(part, reader, network.directed_relations(), generator)
            gradient = reader.dense_gradient()
        vectors.backward(gradient)
        if isinstance(self._config, EncoderConfig) and self._config.clip_norm:
            nn.utils.clip_grad_norm_(self._parameters.values(), self._config.clip_norm)
        return loss


def _some_queries(batch: Batch, part: slice) -> Batch:
    fields = "anchors", "relations", "weights", "answers", "answer_weights"
    return replace(batch, **{name: getattr(batch, name)[part] for name in fields})
