"""The answers to a question of several steps, each with the facts that lead to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kgmodels.errors import QueryError
from kgmodels.prediction.facts import LabelledFact, name_facts
from kgmodels.prediction.multistep.search import Budget, Search, Solved
from kgmodels.prediction.multistep.tree import Branch, Where, build_tree, is_variable
from kgmodels.prediction.predictor import Predictor
from kgmodels.queries import Ids, as_triples

MOST_ANSWERS = 10_000


@dataclass(frozen=True)
class SupportingFact(LabelledFact):
    negated: bool = False
    """It must not hold, and `confidence` is the chance that it does not. One end may be a
    variable, for any entity that meets the conditions on it."""

    def __str__(self) -> str:
        return "not " * self.negated + super().__str__()

    @property
    def is_predicted(self) -> bool:
        return not self.negated and self.confidence != 1


@dataclass(frozen=True)
class QueryAnswer:
    entity: str
    label: str
    confidence: float
    """The product of its facts' confidences."""
    proofs: int
    """In how many ways known facts alone lead to it. 0 if it needs a predicted fact."""
    facts: list[SupportingFact]
    """The likeliest that lead to it, in the order of the conditions."""


class _Column(NamedTuple):
    """How each of some answers meets one condition."""

    place: int
    facts: list[SupportingFact]


def answer_query(
    predictor: Predictor,
    find: str,
    where: Where,
    k: int,
    types: Mapping[str, str],
    novel: bool,
    budget: Budget | None = None,
) -> list[QueryAnswer]:
    if not 1 <= k <= MOST_ANSWERS:
        raise QueryError(f"k must be from 1 to {MOST_ANSWERS:,}, not {k:,}.")
    names, root = predictor.graph.entities, build_tree(predictor.graph, find, where, types)
    search = Search(predictor, root, budget or Budget.of(predictor, k))

    def best(solved: Solved, most: int) -> Iterator[QueryAnswer]:
        found = np.flatnonzero(solved.values)
        found = found[np.lexsort((-search.proofs[found], -solved.values[found]))[:most]]
        columns = sorted(_columns(predictor, solved, found))
        for row, entity in enumerate(found.tolist()):
            facts = [column.facts[row] for column in columns]
            figures = float(solved.values[entity]), int(min(search.proofs[entity], 2**53))
            yield QueryAnswer(names.ids[entity], names.labels[entity], *figures, facts)

    answers = [] if novel or not search.proofs.any() else list(best(search.proven(), k))
    if len(answers) < k:
        answers += best(search.predicted(), k - len(answers))
    return answers


def _columns(predictor: Predictor, solved: Solved, entities: Ids) -> Iterator[_Column]:
    for link in solved.links:
        branch, others = link.branch, link.via[entities]
        if branch.negated:
            others = np.full_like(entities, branch.node.allowed.argmax())
        relations = len(predictor.graph.relations)
        triples = as_triples(others, np.full_like(others, branch.relation), entities, relations)
        named = name_facts(predictor, triples, link.chances[entities].tolist())
        facts = [SupportingFact(**vars(fact)) for fact in named]
        if branch.negated:
            pairs = zip(facts, link.factors(link.values[entities]).tolist(), strict=True)
            facts = [_denied(fact, chance, branch, relations) for fact, chance in pairs]
        else:
            yield from _columns(predictor, link.child, others)
        yield _Column(branch.place, facts)


def _denied(fact: SupportingFact, chance: float, branch: Branch, relations: int) -> SupportingFact:
    fact, name = replace(fact, negated=True, confidence=chance), branch.node.name
    if not is_variable(name):
        return fact
    if branch.relation < relations:
        return replace(fact, head=name, head_label=name, known=None)
    return replace(fact, tail=name, tail_label=name, known=None)
