"""All that a model and its graph say of one entity."""

from dataclasses import dataclass

import numpy as np
import torch

from kgmodels.errors import QueryError
from kgmodels.graph import SPLITS, Split
from kgmodels.prediction.chances import confidences, estimates
from kgmodels.prediction.facts import LabelledFact, name_facts
from kgmodels.prediction.predictor import Prediction, Predictor
from kgmodels.queries import Ids, as_triples
from kgmodels.ranker import HasEntityVectors

_TRIED_PER_RELATION, _SHOWN_PER_RELATION = 16, 3
_MOST_RELATIONS, _CAREFUL_RELATIONS = 128, 16
_SCORES_AT_ONCE = 2**24


@dataclass(frozen=True, slots=True)
class Neighbour:
    entity: str
    label: str
    known: Split


@dataclass(frozen=True)
class RelationFacts:
    relation: str
    label: str
    inverse: bool
    """Whether the entity is the tail of these facts."""
    total: int
    neighbours: list[Neighbour]
    """The best connected first."""


@dataclass(frozen=True)
class EntityPage:
    entity: str
    label: str
    description: str
    types: list[str]
    attributes: dict[str, float | str]
    facts: list[RelationFacts]
    """Those of every split, the commonest relation first."""
    missing: list[LabelledFact]
    """The likeliest facts that no split holds, and at most three of a relation in one direction."""
    similar: list[Prediction]
    """By the cosine of their vectors. Empty for a model that has none."""


def describe_entity(
    predictor: Predictor, degrees: Ids, name: str, k: int, per_relation: int
) -> EntityPage:
    if min(k, per_relation) < 1:
        raise QueryError("k and per_relation must be at least 1.")
    names = predictor.graph.entities
    entity = names.index(name)
    directed = np.arange(2 * len(predictor.graph.relations))
    cells = predictor.known.cells(
        np.full_like(directed, entity), directed, SPLITS, torch.device("cpu")
    )
    relations, others = (ids.numpy() for ids in cells)
    counts = np.bincount(relations, minlength=len(directed))
    facts = []
    for relation in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
        own = others[relations == relation]
        own = own[np.argsort(-degrees[own], kind="stable")]
        facts.append(_relation_facts(predictor, entity, relation, own, per_relation))
    values = {name: values[entity] for name, values in names.attributes.items()}
    has_vectors = isinstance(predictor.ranker, HasEntityVectors)
    return EntityPage(
        *(names.ids[entity], names.labels[entity], names.descriptions[entity]),
        types=names.types_of(entity),
        attributes={name: value for name, value in values.items() if value is not None},
        facts=facts,
        missing=_missing(predictor, entity, counts, k),
        similar=predictor.nearest(names.ids[entity], k) if has_vectors else [],
    )


def _relation_facts(
    predictor: Predictor, entity: int, relation: int, others: Ids, most: int
) -> RelationFacts:
    names, relations = predictor.graph.entities, predictor.graph.relations
    inverse, forward = divmod(relation, len(relations))
    splits = predictor.known.splits(np.array([entity]), np.array([relation]), others[:most])
    shown = [
        Neighbour(names.ids[other], names.labels[other], split)
        for other, split in zip(others[:most].tolist(), splits, strict=True)
    ]
    return RelationFacts(
        relations.ids[forward], relations.labels[forward], bool(inverse), len(others), shown
    )


def _missing(predictor: Predictor, entity: int, counts: Ids, k: int) -> list[LabelledFact]:
    relations, size = _plausible_relations(predictor, counts), len(predictor.graph.entities)
    if not len(relations):
        return []
    blocks, width = [], min(_TRIED_PER_RELATION, size)
    for start in range(0, len(relations), step := max(1, _SCORES_AT_ONCE // size)):
        some = relations[start : start + step]
        anchors = np.full_like(some, entity)
        rough = estimates(predictor, anchors, some, max(0, _CAREFUL_RELATIONS - start))
        predictor.known.hide(rough, anchors, some)
        rough[:, entity] = -torch.inf
        blocks.append(rough.topk(width))
    values, others = (torch.cat(parts).numpy().ravel() for parts in zip(*blocks, strict=True))
    is_new = values > 0
    directed, others = relations.repeat(width)[is_new], others[is_new]
    chances = confidences(predictor, np.full_like(others, entity), directed, others, values[is_new])
    triples = as_triples(np.array(entity), directed, others, len(predictor.graph.relations))
    best = _varied(predictor, np.argsort(-chances, kind="stable"), directed, others)[:k]
    return name_facts(predictor, triples[best])


def _plausible_relations(predictor: Predictor, counts: Ids) -> Ids:
    """The entity's own directed relations, then those that often go with one of them."""
    affinities = (counts > 0).astype(np.float64)
    if predictor.judge and counts.any():
        together = predictor.judge.statistics.together
        own = np.flatnonzero(counts)
        shares = together[own].toarray() / together.diagonal()[own, None].clip(min=1)
        affinities = np.maximum(affinities, shares.max(0))
    return np.lexsort((-counts, -affinities))[: min(_MOST_RELATIONS, np.count_nonzero(affinities))]


def _varied(predictor: Predictor, order: Ids, directed: Ids, others: Ids) -> list[int]:
    """No relation fills the list, and a symmetric one names each neighbour once."""
    judge, relations = predictor.judge, len(predictor.graph.relations)
    taken: dict[int, set[int]] = {}
    kept = []
    for place in order.tolist():
        forward = int(directed[place]) % relations
        is_symmetric = judge and judge.statistics.is_symmetric(forward)
        own = taken.setdefault(forward if is_symmetric else int(directed[place]), set())
        if len(own) < _SHOWN_PER_RELATION and others[place] not in own:
            own.add(int(others[place]))
            kept.append(place)
    return kept
