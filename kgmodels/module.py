"""A model is a PyTorch module that holds what was learned. Binding it to a graph gives a ranker."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kgmodels.config import RunConfig
from kgmodels.errors import QueryError
from kgmodels.graph import Graph, Vocabulary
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
        graph, ours = self.renumbered(graph), self.graph.entities
        is_same = graph.entities is ours or graph.entities.ids == ours.ids
        return self.ranker(graph, None if is_same else ours.positions(graph.entities.ids))

    def renumbered(self, graph: Graph) -> Graph:
        """The same facts, with the relations numbered as ours are."""
        ours = self.graph.relations
        if graph.relations.ids == ours.ids:
            return graph
        numbers = ours.positions(graph.relations.ids)
        require_known(numbers, graph.relations, "relations")
        splits: dict[str, Any] = {name: rows.copy() for name, rows in graph.arrays.items()}
        for triples in splits.values():
            triples[:, 1] = numbers[triples[:, 1]]
        return replace(graph, relations=ours, **splits)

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
    def device(self) -> torch.device:
        return next(iter(self.state_dict().values()), torch.empty(0)).device


def require_known(numbers: Ids, names: Vocabulary, kind: str) -> None:
    if len(missing := np.flatnonzero(numbers < 0)):
        raise QueryError(
            f"This model has learned nothing about {len(missing):,} of the graph's {kind}, such as "
            f"{names.ids[missing[0]]!r}. Train a model on this graph."
        )


class _Forward(Ranker):
    """Asks a module's `forward`, which knows only the entities that it was trained on."""

    def __init__(self, model: Model, graph: Graph, rows: Ids | None) -> None:
        super().__init__(graph, model.device)
        if rows is not None:
            require_known(rows, graph.entities, "entities")
        self._model = model
        self._rows = self.on_device(np.arange(len(graph.entities)) if rows is None else rows)

    @torch.no_grad()
    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        scores: Tensor = self._model(self._rows[anchors], relations)
        return scores.index_select(1, self._rows).float()
