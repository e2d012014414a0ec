"""Paths that support an answer: as a ranker finds them, by number, and as people read them."""

from dataclasses import asdict, dataclass
from typing import Any

from kgmodels.graph import Graph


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
        return Rule(body, head.relation, head.inverse, self.holds, self.applies, self.confidence)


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
        return Path(steps, rule)
