"""What a graph's split gives away, so that nobody takes an easy test for a good model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kgmodels.graph import unseen
from kgmodels.graph.graph import Graph, Shared
from kgmodels.graph.redundancy import Redundancy

Kind = Literal["symmetric", "inverse", "duplicate"]
KINDS: tuple[Kind, ...] = ("symmetric", "inverse", "duplicate")

CONFIDENCE = 0.8
LEAST_SUPPORT = 5
"""A rule must hold for this share of its premise's triples, and for this many."""

LEAKY = 0.5
LEAKY_ACROSS_RELATIONS = 0.2
"""Benchmarks often test symmetry on purpose, so a lower bar holds for the other two kinds."""

MOST_LISTED = 100


@dataclass(frozen=True)
class Echo:
    """A triple of `other` nearly always comes with one of `relation` over the same entities."""

    kind: Kind
    relation: str
    other: str
    confidence: float
    given_away: int
    """Test triples of `relation` that a train triple of `other` implies."""


@dataclass(frozen=True)
class Unseen:
    """Entities that only held-out triples have, and those that cannot be ranked for lack of one."""

    entities: int
    valid: int
    test: int


@dataclass(frozen=True)
class Audit:
    shared: Shared
    unseen: Unseen
    relations: dict[Kind, int]
    """How many relations are symmetric, have an inverse, or have a near duplicate."""
    echoes: list[Echo]
    """Those that give most away."""
    given_away: dict[Kind, float]
    """The share of test that train implies, by each kind of rule."""
    given_away_share: float
    """The share of test that train implies by any rule."""
    leaky: bool
    warning: str | None


def audit(graph: Graph) -> Audit:
    """An inductive dataset's test is compared with its inference graph, in place of train."""
    known = graph.arrays[graph.predicted_from("test")]
    triples = np.concatenate([known, graph.valid, graph.test])
    first_test = len(triples) - len(graph.test)
    redundancy = Redundancy(triples)
    rules = redundancy.rules
    strong = (rules.confidence >= CONFIDENCE) & (rules.support >= LEAST_SUPPORT)
    kinds = np.where(rules.reversed, rules.premise != rules.conclusion, 2)

    given = np.zeros((len(KINDS), len(graph.test)), bool)
    per_rule = np.zeros(len(strong), np.int64)
    for premises, conclusions, followed in redundancy.matches(strong):
        leaks = (premises < len(known)) & (conclusions >= first_test)
        rule = followed[leaks]
        given[kinds[rule], conclusions[leaks] - first_test] = True
        np.add.at(per_rule, rule, 1)

    tested = max(len(graph.test), 1)
    share = int(given.any(axis=0).sum()) / tested
    across = int(given[1:].any(axis=0).sum()) / tested
    leaky = share >= LEAKY or across >= LEAKY_ACROSS_RELATIONS
    listed = np.flatnonzero(strong)
    listed = listed[np.lexsort((-rules.support[listed], -per_rule[listed]))][:MOST_LISTED]
    ids, only_held_out = graph.relations.ids, graph.unseen.copy()
    only_held_out[graph.inference[:, ::2]] = False
    return Audit(
        shared=graph.shared,
        unseen=Unseen(
            int(only_held_out.sum()), graph.unseen_triples("valid"), graph.unseen_triples("test")
        ),
        relations={
            kind: len(set(rules.conclusion[strong & (kinds == i)])) for i, kind in enumerate(KINDS)
        },
        echoes=[
            Echo(
                KINDS[kinds[rule]],
                ids[rules.conclusion[rule]],
                ids[rules.premise[rule]],
                float(rules.confidence[rule]),
                int(per_rule[rule]),
            )
            for rule in listed
        ],
        given_away={kind: int(given[i].sum()) / tested for i, kind in enumerate(KINDS)},
        given_away_share=share,
        leaky=leaky,
        warning=" ".join([_warning(share)] * leaky + unseen.problems(graph)) or None,
    )


def _warning(share: float) -> str:
    return (
        f"{share:.0%} of the test triples can be read off train through symmetric, inverse or "
        "near-duplicate relations, so the metrics overstate how well a model finds new facts. "
        "To get a split that keeps such triples together, upload all triples as one file."
    )
