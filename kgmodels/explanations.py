"""Paths that support an answer: as a ranker finds them, by number, and as people read them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgmodels.graph import Graph

PATHS_PER_ANSWER = 3
# A path through an entity of 1,000 facts needs a rule three times as good as one through 25.
_HUB_DAMPING = 0.3


@dataclass(frozen=True, slots=True)
class Atom:
    relation: str
    inverse: bool
    """Whether the relation is followed from its tail to its head."""


@dataclass(frozen=True, slots=True)
class Rule:
    """A path that follows `body` from x to y suggests that `relation` leads from x to y."""

    body: list[Atom]
    relation: str
    inverse: bool
    holds: int
    """How many of the paths that it applies to are closed by the relation in train."""
    applies: int
    """Paths with this body in train, from entities that have the relation at all."""
    confidence: float
    text: str
    """The rule in words."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Step:
    """A triple of train."""

    head: str
    head_label: str
    relation: str
    tail: str
    tail_label: str
    inverse: bool
    """Whether the path crosses it from tail to head."""


@dataclass(frozen=True, slots=True)
class Path:
    steps: list[Step]
    """In order, from the entity that was asked about to the answer."""
    rule: Rule
    text: str
    """Its facts in words."""


@dataclass(frozen=True, slots=True)
class FoundRule:
    body: list[int]
    relation: int
    holds: int
    applies: int
    confidence: float

    def named(self, graph: Graph) -> Rule:
        ids = graph.relations.ids
        *body, head = (Atom(ids[r % len(ids)], r >= len(ids)) for r in (*self.body, self.relation))
        figures = self.holds, self.applies, self.confidence
        return Rule(body, head.relation, head.inverse, *figures, self._in_words(graph))

    def _in_words(self, graph: Graph) -> str:
        names = ["X", *"ABCDEFGH"[: len(self.body) - 1], "Y"]
        conclusion = _stated(graph, "X", self.relation, "Y")
        return f"If {_walked(graph, names, self.body)}, then {conclusion}."


@dataclass(frozen=True, slots=True)
class FoundPath:
    entities: list[int]
    rule: FoundRule

    def named(self, graph: Graph) -> Path:
        rule, ids, labels = self.rule.named(graph), graph.entities.ids, graph.entities.labels
        steps = []
        for atom, start, end in zip(rule.body, self.entities, self.entities[1:], strict=False):
            head, tail = (end, start) if atom.inverse else (start, end)
            names = ids[head], labels[head], atom.relation, ids[tail], labels[tail]
            steps.append(Step(*names, atom.inverse))
        text = _walked(graph, [labels[entity] for entity in self.entities], self.rule.body)
        return Path(steps, rule, text)


def path_weights(confidences: NDArray[Any], degrees: NDArray[Any]) -> NDArray[np.float64]:
    """How much paths say, by the product of the degrees of the entities between their ends.

    A hub lies between so many pairs that it says little of any one (Himmelstein et al. 2015).
    """
    return np.asarray(confidences * degrees**-_HUB_DAMPING, np.float64)


def varied(paths: Iterable[FoundPath]) -> list[FoundPath]:
    """The first few that differ in rule and route. A symmetric relation gives one walk twice."""
    kept: list[FoundPath] = []
    for path in paths:
        if not any(path.rule == other.rule or path.entities == other.entities for other in kept):
            kept.append(path)
        if len(kept) == PATHS_PER_ANSWER:
            break
    return kept


def relation_in_words(label: str) -> str:
    return label.replace("_", " ")


def _stated(graph: Graph, start: str, relation: int, end: str) -> str:
    is_inverse, forward = divmod(relation, len(graph.relations))
    head, tail = (end, start) if is_inverse else (start, end)
    return f"{head} {relation_in_words(graph.relations.labels[forward])} {tail}"


def _walked(graph: Graph, names: list[str], body: list[int]) -> str:
    return ", and ".join(
        _stated(graph, *step) for step in zip(names, body, names[1:], strict=False)
    )
