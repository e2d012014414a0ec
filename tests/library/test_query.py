"""Questions of several steps, against trying every assignment of their variables."""

import math
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import QueryError, UnknownNameError
from kgmodels.graph import Vocabulary
from kgmodels.graph.changes import Changes
from kgmodels.model import TrainedModel
from kgmodels.prediction.chances import estimates
from kgmodels.prediction.multistep.answers import answer_query
from kgmodels.prediction.multistep.search import Budget
from kgmodels.serving import Serving
from tests.library.helpers import graph_of, quick, train

NAMES, RELATIONS = [f"e{number}" for number in range(7)], ["r0", "r1", "r2"]
TRIPLES = list(product(NAMES, RELATIONS, NAMES))
TYPES = {name: ("Odd" if number % 2 else "Even",) for number, name in enumerate(NAMES)}


@pytest.fixture(scope="module")
def trained():
    triples = random.Random(0).sample(list(product(range(7), range(3), range(7))), 70)
    graph = graph_of(triples, 7, 3, held_out=3)
    graph = replace(graph, entities=Vocabulary(NAMES, types=TYPES.values()))
    model = train(graph, "complex", dim=4, epochs=2, init_scale=0.5, confidence=True)
    assert model.predictor.judge
    return model


@st.composite
def questions(draw):
    """Each condition leads from a variable that came before to a new one, or to an entity."""
    variables, conditions = ["?0"], []
    for _ in range(draw(st.integers(1, 5))):
        near, far = draw(st.sampled_from(variables)), draw(st.sampled_from(NAMES))
        if len(variables) < 4 and draw(st.booleans()):
            variables.append(far := f"?{len(variables)}")
        relation, negated = draw(st.sampled_from(RELATIONS)), draw(st.integers(0, 3)) == 0
        conditions.append((near, relation, far, draw(st.booleans()), negated))
    types = draw(st.dictionaries(st.sampled_from(variables), st.sampled_from(["Odd", "Even"])))
    return draw(st.permutations(list(dict.fromkeys(conditions)))), types


def as_where(conditions):
    return [
        ("not",) * negated + ((near, relation, far) if outward else (far, relation, near))
        for near, relation, far, outward, negated in conditions
    ]


def best_product(conditions, types, chance, denied_chance, start):
    """The best over every assignment of the variables that no `not` cuts off from `start`."""
    variables, own = list(start), []
    for variable in variables:
        own += (new := [condition for condition in conditions if condition[0] == variable])
        variables += [far for _, _, far, _, negated in new if far[0] == "?" and not negated]
    if any(TYPES[value] != (types[v],) for v, value in start.items() if v in types):
        return 0

    def factor(values, near, relation, far, outward, negated):
        if not negated:
            return chance(values[near], relation, values.get(far, far), outward)
        return 1 - max(
            denied_chance(values[near], relation, other, outward) * beyond(far, other)
            for other in (NAMES if far[0] == "?" else [far])
        )

    def beyond(far, other):
        if (far, other) not in cache:
            given = conditions, types, denied_chance, denied_chance, {far: other}
            cache[far, other] = best_product(*given)
        return cache[far, other]

    cache, free = {}, variables[1:]
    choices = [[n for n in NAMES if v not in types or TYPES[n] == (types[v],)] for v in free]
    assignments = (start | dict(zip(free, names, strict=True)) for names in product(*choices))
    return max(math.prod(factor(values, *condition) for condition in own) for values in assignments)


def oracle(model, known, rejected):
    """A triple's chance: as `score` gives it, or else the estimate from the far end."""
    table = {s.head + s.relation + s.tail: s.confidence for s in model.score(TRIPLES)}
    anchors, relations = np.array(list(product(range(7), range(6)))).T.copy()
    rough = estimates(model.predictor, anchors, relations, 0).view(7, 6, 7).tolist()

    def chance(near, relation, far, outward):
        triple = (near, relation, far) if outward else (far, relation, near)
        if triple in known or triple in rejected:
            return float(triple in known)
        estimate = rough[int(far[1])][int(relation[1]) + 3 * outward][int(near[1])]
        return table["".join(triple)] if model.predictor.judge else estimate

    return chance


def varied(trained, seed, has_confidence):
    """The model on fewer facts, and with some rejected triples."""
    draw, facts = random.Random(seed), trained.graph.named("train")
    ring = [(name, "r0", NAMES[number - 1]) for number, name in enumerate(NAMES)]
    known = {*draw.sample(facts, draw.randint(0, 40)), *ring}
    rejected = set(draw.sample(TRIPLES, 10)) - known
    model = trained if has_confidence else TrainedModel(trained.module, serving=Serving())
    changes = Changes(add=ring, remove=sorted(set(facts) - known), reject=sorted(rejected))
    return model.changed(changes), known, rejected


@quick
@given(questions(), st.integers(0, 10**6), st.booleans())
def test_it_equals_a_brute_force_search(trained, question, seed, has_confidence):
    (conditions, types), (model, known, rejected) = question, varied(trained, seed, has_confidence)
    chance = oracle(model, known, rejected)

    def holds(*fact):
        return float(chance(*fact) == 1)

    expected, proven = {}, set()
    for name in NAMES:
        if best_product(conditions, types, holds, holds, {"?0": name}):
            proven.add(name)
        positive = holds if name in proven else chance
        expected[name] = best_product(conditions, types, positive, chance, {"?0": name})

    found = model.query("?0", as_where(conditions), k=7, types=types)
    confidences = dict.fromkeys(NAMES, 0) | {answer.entity: answer.confidence for answer in found}
    assert confidences == pytest.approx(expected, rel=1e-3, abs=1e-10)
    assert {answer.entity for answer in found if answer.proofs} == proven
    order = [(answer.proofs > 0, answer.confidence) for answer in found]
    assert order == sorted(order, reverse=True)
    assert model.query("?0", as_where(conditions), k=2, types=types) == found[:2]
    assert model.query("?0", as_where(conditions), 7, types, novel=True) == found[len(proven) :]


@quick
@given(questions(), st.integers(0, 10**6))
def test_a_small_budget_loses_no_proof_and_shows_real_facts(trained, question, seed):
    (conditions, types), (model, known, rejected) = question, varied(trained, seed, True)
    where, chance = as_where(conditions), oracle(model, known, rejected)
    proven = [answer.entity for answer in model.query("?0", where, 7, types) if answer.proofs]
    found = answer_query(model.predictor, "?0", where, 1, types, False, Budget(2, 4))
    found += answer_query(model.predictor, "?0", where, 1, types, True, Budget(2, 4))
    assert any(answer.entity in proven for answer in found) == bool(proven)
    for answer in found:
        assert math.prod(f.confidence for f in answer.facts) == pytest.approx(answer.confidence)
        for fact in (fact for fact in answer.facts if not fact.negated):
            real = chance(fact.head, fact.relation, fact.tail, True)
            assert fact.confidence == pytest.approx(real, rel=1e-3, abs=1e-10)


def test_an_answer_s_facts_meet_the_conditions_in_their_order(trained):
    where = [("?y", "r0", "e1"), {"head": "?x", "relation": "r1", "tail": "?y"}]
    answers = trained.query("?x", [*where, ("not", "?x", "r2", "e3")], k=7)
    assert answers
    for answer in answers:
        first, second, third = answer.facts
        assert (first.relation, first.tail, second.tail) == ("r0", "e1", first.head)
        assert (second.head, str(third)) == (answer.entity, f"not {answer.entity} -r2-> e3")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (["?x r0 ?y", "?y r1 ?z", "?z r1 ?x"], "cycle"),
        (["?x r0 ?y", "?x r1 ?y"], "cycle"),
        (["?x r0 ?x"], "cycle"),
        (["?x r0 e1", "?y r0 e1"], "'\\?y r0 e1' is not connected"),
        (["?x r0 e1", "e0 r0 e1"], "not connected"),
        (["?y r0 e1"], "No condition has the variable '\\?x'"),
        (["e0 r0 e1"], "No condition has a variable"),
        (["?x ?r e1"], "Name the relation"),
        (["?x r0"], "Give a head, a relation and a tail"),
        (["?x r0 e1"] * 13, "from 1 to 12 conditions"),
        ([], "from 1 to 12 conditions"),
    ],
)
def test_a_question_that_is_no_tree_is_refused(trained, where, message):
    with pytest.raises(QueryError, match=message):
        trained.query("?x", [condition.split() for condition in where])


def test_unknown_names_and_searches_past_a_limit_are_refused(trained, monkeypatch):
    with pytest.raises(UnknownNameError, match="Condition 2 of 2: Unknown entity 'e99'"):
        trained.query("?x", [("?x", "r0", "?y"), ("?y", "r0", "e99")])
    with pytest.raises(QueryError, match="k must be from 1 to 10,000"):
        trained.query("?x", [("?x", "r0", "e1")], k=10_001)
    monkeypatch.setattr("kgmodels.prediction.multistep.search.MOST_DENIED", 1)
    with pytest.raises(QueryError, match="Give \\?y another condition"):
        trained.query("?x", [("?x", "r0", "?y"), ("not", "?y", "r0", "e1")])
