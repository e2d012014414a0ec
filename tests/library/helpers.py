import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

import kgmodels
from kgmodels.catalogue import resolve_config
from kgmodels.graph import Graph, Vocabulary
from kgmodels.training import start_training

quick = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


def graph_of(triples, entities, relations, held_out):
    """The first `held_out` triples are valid, and as many again are test."""
    rows = np.array(triples, np.int64).reshape(-1, 3)
    return Graph(
        Vocabulary([f"e{number}" for number in range(entities)]),
        Vocabulary([f"r{number}" for number in range(relations)]),
        rows[2 * held_out :],
        rows[:held_out],
        rows[held_out : 2 * held_out],
    )


@st.composite
def graphs(draw, most_entities=7):
    entities, relations = draw(st.integers(2, most_entities)), draw(st.integers(1, 3))
    entity = st.integers(0, entities - 1)
    triple = st.tuples(entity, st.integers(0, relations - 1), entity)
    triples = draw(st.lists(triple, min_size=3, max_size=40, unique=True))
    return graph_of(triples, entities, relations, len(triples) // 3)


def train(graph, model, device="cpu", **settings):
    """A confidence takes longer than these trainings do, so it must be asked for."""
    settings.setdefault("confidence", False)
    return kgmodels.train(graph, model, device=device, progress=False, **settings)


def training(graph, model, device="cpu", recipe="default", **settings):
    return start_training(
        graph, model, resolve_config(model, recipe, settings, graph.stats), device
    )


def slow_ranks(graph, split, scores_of):
    """[filtered, raw][head, tail][triple], straight from the protocol's words.

    `scores_of(head, relation, tail)` has None for the side asked, and gives every entity's score.
    """
    true = {tuple(row) for part in (graph.train, graph.valid, graph.test) for row in part.tolist()}
    ranks = np.zeros((2, 2, len(graph.triples(split))))
    for row, (head, relation, tail) in enumerate(graph.triples(split).tolist()):
        sides = (head, scores_of(None, relation, tail)), (tail, scores_of(head, relation, None))
        for side, (answer, scores) in enumerate(sides):
            others = [entity for entity in range(len(graph.entities)) if entity != answer]
            false = [
                e for e in others if ((e, relation, tail), (head, relation, e))[side] not in true
            ]
            for setting, rivals in enumerate((false, others)):
                best = 1 + sum(scores[rival] > scores[answer] for rival in rivals)
                worst = 1 + sum(scores[rival] >= scores[answer] for rival in rivals)
                ranks[setting, side, row] = (best + worst) / 2
    return ranks


def predicted_scores(model):
    """`scores_of` by way of `predict`."""
    entities, relations = model.graph.entities, model.graph.relations

    def scores_of(head, relation, tail):
        head, tail = (None if end is None else entities.ids[end] for end in (head, tail))
        found = model.predict(head, relations.ids[relation], tail, k=len(entities))
        return {entities.index(answer.entity): answer.score for answer in found}

    return scores_of
