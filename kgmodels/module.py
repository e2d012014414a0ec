"""A model is a PyTorch module that holds what was learned. Binding it to a graph gives a ranker."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kgmodels.config import RunConfig
from kgmodels.errors import QueryError
from kgmodels.graph import Graph, Vocabulary
from kgmodels.peers import Peers
from kgmodels.queries import Ids
from kgmodels.ranker import Ranker


@dataclass(frozen=True, slots=True)
class Batch:
    """The queries of one training step, and their answers in train."""

    anchors: Tensor  # [queries]
    relations: Tensor  # [queries], directed
    weights: Tensor  # [queries], the weight in the loss of all of a query's answers together
    answers: Tensor  # [answers]
    answer_weights: Tensor  # [answers]
    rows: Tensor | None = None  # [answers], the query of each; None if each query has one answer
    facts: Tensor | None = None  # the rows of train that are being predicted, if known

    def query_rows(self) -> Tensor:
        """The query of each answer."""
        if self.rows is None:
            return torch.arange(len(self.answers), device=self.answers.device)
        return self.rows


class Model(nn.Module):
    """Subclasses make their layers in `__init__`, and write `forward`."""

    name: str
    """Its name in the catalogue."""

    def __init__(self, config: RunConfig, graph: Graph) -> None:
        super().__init__()
        self.config, self.graph = config, graph

    def forward(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """[B, entities] scores. Of R relations, r asks for tails and r + R for heads."""
        raise NotImplementedError(f"{type(self).__name__} must define forward(anchors, relations).")

    def loss(self, batch: Batch) -> Tensor:
        """What a training step lowers: cross-entropy over all entities."""
        shares: Tensor = self(batch.anchors, batch.relations).float().log_softmax(1)
        return -shares[batch.query_rows(), batch.answers] @ batch.answer_weights

    def bind(self, graph: Graph) -> Ranker:
        """A ranker for the facts of any graph, whose names are matched with ours by id."""
        graph, ours = self.renumbered(graph), self.graph
        if graph is ours:
            return self.ranker(graph, None)
        rows, count = np.arange(len(graph.entities)), len(ours.entities)
        is_extended = graph.entities.ids[:count] == ours.entities.ids
        if is_extended:
            rows[count:] = -1
        else:
            rows = ours.entities.positions(graph.entities.ids)
        if ours.unseen.any():  # It has learned nothing of these, and the graph may now have facts.
            rows[ours.unseen[rows] & ~graph.unseen] = -1
        return self.ranker(graph, None if is_extended and rows.min() >= 0 else rows)

    def renumbered(self, graph: Graph) -> Graph:
        """The facts of the relations that we know, with those numbered as ours are."""
        ours = self.graph.relations
        if graph.relations.ids == ours.ids:
            return graph
        numbers = ours.positions(graph.relations.ids)
        require_some(numbers, graph.relations, "relations")
        arrays: dict[str, Any] = {}
        for name, triples in graph.arrays.items():
            arrays[name] = kept = triples[numbers[triples[:, 1]] >= 0]
            kept[:, 1] = numbers[kept[:, 1]]
        return replace(graph, relations=_Learned(ours, graph.relations), **arrays)

    @cached_property
    def peers(self) -> Peers:
        return Peers(self.graph)

    def ranker(self, graph: Graph, rows: Ids | None) -> Ranker:
        """`rows` has our number for each of the graph's entities, or -1. None if they are ours."""
        return _Forward(self, graph, rows)

    def details(self) -> dict[str, Any]:
        """Whatever a checkpoint needs beside the `state_dict`, as JSON."""
        return {}

    def metadata(self) -> dict[str, Any]:
        config = self.config.model_dump(mode="json")
        return {"model": self.name, "config": config, "details": self.details()}

    @property
    def parameter_count(self) -> int:
        tensors = self.state_dict().values()
        return sum(tensor.numel() for tensor in tensors if tensor.is_floating_point())

    @property
    def device(self) -> torch.device:
        return next(iter(self.state_dict().values()), torch.empty(0)).device


def require_some(numbers: Ids, names: Vocabulary, kind: str) -> None:
    if numbers.max() < 0:
        raise QueryError(
            f"This model has learned nothing about any of the graph's {kind}, such as "
            f"{names.ids[0]!r}. Train a model on this graph."
        )


class _Learned(Vocabulary):
    """A model's relations, which can say why one that the graph has gained is not among them."""

    def __init__(self, ours: Vocabulary, all_of_the_graph: Vocabulary) -> None:
        super().__init__(ours.ids, ours.labels, ours.descriptions)
        self._all = all_of_the_graph

    def index(self, name: str, kind: str = "relation") -> int:
        if name not in self and name in self._all:
            raise QueryError(
                f"The relation {name!r} is newer than this model, which has learned nothing about "
                "it. Train a new run."
            )
        return super().index(name, kind)


class _Forward(Ranker):
    """Asks a module's `forward`, with its likest peer in the place of each new entity."""

    def __init__(self, model: Model, graph: Graph, rows: Ids | None) -> None:
        super().__init__(graph, model.device)
        unplaced = np.zeros(0, np.int64)
        if rows is None:
            rows = np.arange(len(graph.entities))
        else:
            require_some(rows, graph.entities, "entities")
            new, peers, weights = model.peers.of_new(graph, rows)
            rows, unplaced = rows.copy(), new[weights[:, 0] == 0]
            rows[new] = peers[:, 0]
        self._model, self._rows, self._unplaced = model, *map(self.on_device, (rows, unplaced))

    @torch.no_grad()
    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        scores: Tensor = self._model(self._rows[anchors], relations)
        scores = scores.index_select(1, self._rows).float()
        if len(self._unplaced):  # Nothing is known for or against them.
            scores[:, self._unplaced] = scores.amin(1, keepdim=True)
            scores[torch.isin(anchors, self._unplaced)] = 0
        return scores
