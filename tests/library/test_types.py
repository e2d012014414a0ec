from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.errors import AmbiguousNameError, ConfigError, QueryError, UnknownNameError
from kgmodels.graph import SPLITS, Vocabulary
from kgmodels.graph.relation_types import FITS, RELATED, UNRELATED, RelationTypes
from kgmodels.training import EpochReport
from tests.library.helpers import graph_of, graphs, predicted_scores, quick, train, training
from tests.support.typed import PEOPLE, TOWNS, TRADES, typed_families


def with_types(graph, types):
    return replace(graph, entities=Vocabulary(graph.entities.ids, types=types))


def ids(answers):
    return [answer.entity for answer in answers]


@pytest.fixture(scope="module")
def guessing():
    """Barely trained, so that it knows nothing of types."""
    return train(typed_families(), "complex", dim=8, epochs=1, learning_rate=1e-6, init_scale=0.5)


def test_a_type_is_found_as_people_write_it():
    names = Vocabulary("abcd", types=[["x:Gene", "y:Drug"], ["x:Drug"], [], ["x:Gene"]])
    assert names.of_type("gene").tolist() == names.of_type("X:GENE").tolist() == [0, 3]
    with pytest.raises(AmbiguousNameError, match="x:Drug"):
        names.of_type("Drug")
    with pytest.raises(UnknownNameError, match="Did you mean 'Gene'"):
        names.of_type("Genes")
    with pytest.raises(UnknownNameError, match="have no types"):
        Vocabulary("ab").of_type("Gene")


def test_a_general_type_does_not_make_an_entity_fit():
    gene, disease = ("Thing", "Gene"), ("Thing", "Disease")
    types = [gene, gene, disease, ("Thing",), (), ("Paper",), (*gene, "Oncogene")]
    found = RelationTypes(with_types(graph_of([(4, 0, 0)], 7, 1, 0), types))
    tails, heads = found.mismatches(np.array([0, 1])).tolist()
    assert tails == [FITS, FITS, RELATED, FITS, FITS, UNRELATED, FITS]
    assert heads == [FITS] * 7


@quick
@given(graphs(), st.data())
def test_mismatches_follow_their_definition(graph, data):
    types = [data.draw(st.frozensets(st.sampled_from("abcd"))) for _ in graph.entities.ids]
    holders = {name: {e for e, own in enumerate(types) if name in own} for name in "abcd"}
    specific = [{t for t in own if not any(holders[u] < holders[t] for u in own)} for own in types]
    found, count = RelationTypes(with_types(graph, map(sorted, types))), len(graph.relations)
    for relation in range(2 * count):
        answers = graph.train[graph.train[:, 1] == relation % count, 2 * (relation < count)]
        taken = set().union(*(types[answer] for answer in answers))
        narrow = set().union(*(specific[answer] for answer in answers))
        for entity, level in enumerate(found.mismatches(np.array([relation]))[0]):
            own = types[entity]
            fits = not own or not taken or own & narrow or specific[entity] & taken
            assert level == (FITS if fits else RELATED if own & taken else UNRELATED)


def test_type_narrows_answers_and_keeps_their_order(guessing):
    everything = guessing.predict("e0", "r1", k=100)
    towns = [answer for answer in everything if "ex:Town" in answer.types]
    assert len(towns) == len(TOWNS)
    assert guessing.predict("e0", "r1", k=100, type="town") == towns
    assert guessing.predict_many([("e0", "r1", None)], k=100, type="town") == [towns]
    assert ids(guessing.predict("e0", "r1", candidates=["e1", "e81"], type="town")) == ["e81"]
    assert guessing.predict("e0", "r1", candidates="seen", type="trade") == []
    with pytest.raises(QueryError, match="None of the candidates"):
        guessing.predict("e0", "r1", candidates=["e1"], type="town")
    with pytest.raises(QueryError, match="heads and tails"):
        guessing.predict("e0", None, "e1", type="town")


def test_discoveries_keep_to_the_type_asked_for_or_else_the_right_one(guessing):
    towns = {f"e{number}" for number in TOWNS}
    assert set(guessing.discover(2000, type="town")["tail"]) == towns
    assert set(guessing.discover(2000, "r1", "all")["tail"]) == towns
    assert set(guessing.discover(2000, "r1", "all", type="trade")["tail"]) == {"e88", "e89", "e90"}


def test_narrowed_ranks_are_places_among_fewer_competitors(guessing):
    graph, among = guessing.graph, [80, 81, 82, 83]
    evaluation = guessing.evaluate("test", among=[f"e{number}" for number in among])
    scores_of = predicted_scores(guessing)
    sides = [(PEOPLE, PEOPLE), (PEOPLE, TOWNS), (TOWNS, PEOPLE), (PEOPLE, TRADES)]
    true = {tuple(row) for split in SPLITS for row in graph.triples(split).tolist()}
    for row, (h, r, t) in enumerate(graph.test.tolist()):
        for side, scores in enumerate([scores_of(None, r, t), scores_of(h, r, None)]):
            right = sides[r][side]
            for place, competitors in ((2, right), (3, among if right is TOWNS else right)):
                false = [e for e in competitors if ((e, r, t), (h, r, e))[side] not in true]
                above = sum(scores[e] > scores[(h, t)[side]] for e in false)
                assert evaluation.ranks[place, side, row] == 1 + above
    assert list(evaluation.metrics) == ["filtered", "raw", "typed", "listed"]


def test_a_run_selects_by_the_ranks_that_it_is_told_to(graph):
    untested = replace(typed_families(), test=graph.test[:0])
    chosen = {"select_protocol": "typed", "select_side": "tail"}
    run = training(untested, "complex", dim=8, epochs=3, **chosen)
    curve = [event.valid["mrr"] for event in run.run() if isinstance(event, EpochReport)]
    metrics = run.result().evaluate("valid").metrics
    assert max(curve) == pytest.approx(metrics["typed"]["tail"]["mrr"])
    assert max(curve) != pytest.approx(metrics["filtered"]["both"]["mrr"])

    listed = train(graph, "complex", dim=8, epochs=1, rank_among=["e80"], select_protocol="listed")
    assert list(listed.evaluate().metrics) == ["filtered", "raw", "listed"]
    for refused in (chosen, {"select_protocol": "listed"}, {"rank_among": ["nobody"]}):
        with pytest.raises(ConfigError, match=next(iter(refused))):
            training(graph, "complex", **refused)
