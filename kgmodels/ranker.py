"""A ranker is a model at work on one graph. What only some rankers can do is a protocol each."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, TypeVar, cast, runtime_checkable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kgmodels.errors import QueryError
from kgmodels.explanations import FoundPath, FoundRule
from kgmodels.graph import Graph
from kgmodels.queries import Ids

# A CPU block should stay in the last-level cache; a GPU needs a large one to be kept busy.
_BLOCK_SCORES = {"cpu": 2**22, "cuda": 2**27}
# Every block reads the whole entity table. This many queries repay that, if their scores fit.
_ENOUGH_QUERIES, _MOST_SCORES = 128, 2**26

Ability = TypeVar("Ability")


class Ranker(ABC):
    """The evaluator and `predict` both go through `scores`, so their ranks agree."""

    def __init__(self, graph: Graph, device: torch.device) -> None:
        self.graph, self.device = graph, device

    @abstractmethod
    def scores(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """[B, entities] float32 scores for directed relations, in a tensor the caller may alter."""

    def scores_of(self, anchors: Tensor, relations: Tensor, candidates: Tensor) -> Tensor:
        """`scores`, rounding aside, of only these [B, width] candidates."""
        return self.scores(anchors, relations).gather(1, candidates)

    def log_probabilities(self, anchors: Tensor, relations: Tensor) -> Tensor:
        """`scores` on a scale that compares across queries."""
        return self.scores(anchors, relations).log_softmax(1)

    def relation_scores(self, head: int, tail: int) -> Tensor:
        """[relations] scores of the relations that could lead from head to tail."""
        count = len(self.graph.relations)
        anchors = torch.tensor([head, tail], device=self.device).repeat_interleave(count)
        asked = anchors, torch.arange(2 * count, device=self.device), anchors.flip(0)[:, None]
        blocks = zip(*(ids.split(self.block_size) for ids in asked), strict=True)
        # With reciprocal relations the two directions differ, and each is half of the evidence.
        return torch.cat([self.scores_of(*block) for block in blocks]).view(2, -1).mean(0)

    def cross_fitted(self) -> "Ranker":
        """The ranker to measure on validation: one that was not fitted to the answers it ranks."""
        return self

    @property
    def block_size(self) -> int:
        """How many queries to score against all entities at once."""
        entities = len(self.graph.entities)
        fewest = max(8, min(_ENOUGH_QUERIES, _MOST_SCORES // entities))
        return min(2**15, max(fewest, _BLOCK_SCORES[self.device.type] // entities))

    @property
    def nbytes(self) -> int:
        """The memory that it holds beside its model and its graph."""
        return 0

    def on_device(self, ids: Ids) -> Tensor:
        return torch.from_numpy(ids).to(self.device)


@runtime_checkable
class HasEntityVectors(Protocol):
    """vectors of entities"""

    def entity_vectors(self) -> Tensor:
        """[entities, d] vectors in which similar entities point the same way."""


@runtime_checkable
class HasRelationVectors(Protocol):
    """vectors of relations"""

    def relation_vectors(self) -> Tensor:
        """[2 * relations, size], by directed id."""


@runtime_checkable
class TwoWay(Protocol):
    """scores from the answer's end, which the base of an evidence model needs"""

    def two_way(self) -> Ranker:
        """A ranker whose relation r + 2R scores answers by asking for the anchor from them."""


@runtime_checkable
class Calibrated(Protocol):
    def confidences(self, anchors: Ids, relations: Ids, scores: Tensor) -> Tensor | None:
        """The chance that answers with these [B, k] scores are held-out facts, if it is known."""


@runtime_checkable
class Explains(Protocol):
    def paths(self, anchor: int, relation: int, answers: list[int]) -> list[list[FoundPath]]:
        """The paths that support each answer."""


@runtime_checkable
class HasRules(Protocol):
    """rules. Only `evidence` and `rules` runs learn them"""

    def rules(
        self, relation: int | None, mentions: list[NDArray[np.bool_]], page: slice
    ) -> tuple[list[FoundRule], int]:
        """A page of the rules that have a relation from each of these sets, and their number."""


NEEDS_TEXT = (
    "Only evidence and rules, trained with text=sentence-transformers, can answer for a new entity "
    "from its description."
)


@runtime_checkable
class ReadsText(Protocol):
    def scores_of_new(self, label: str, description: str, relation: int) -> Tensor:
        """[entities] scores for an anchor that the graph lacks, from its text alone."""


def require(ranker: Ranker, ability: Callable[[], Ability]) -> Ability:
    """`ability` is one of the protocols, whose docstring says what is then missing."""
    if not isinstance(ranker, cast(type, ability)):
        raise QueryError(f"This model has no {ability.__doc__}.")
    return cast(Ability, ranker)
