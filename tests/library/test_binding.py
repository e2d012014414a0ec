"""Trained weights answering from the facts of another graph."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import kgmodels
from kgmodels.confidence.links import Links
from kgmodels.contract import families
from kgmodels.errors import QueryError
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.graph import SPLITS
from kgmodels.graph.indexes import index_of
from kgmodels.models.tables import TableRanker
from tests.library.helpers import quick, train
from tests.library.test_custom_models import Net, _own_catalogue  # noqa: F401


def changed(graph, add=(), without=None):
    splits = [graph.named(split) for split in ("train", "valid", "test")]
    splits[0] += add
    return kgmodels.load_graph(*([t for t in triples if without not in t] for triples in splits))


@pytest.mark.parametrize("name", ["complex", "transh", "rgcn", "evidence", "rules", Net])
def test_a_newcomer_is_answered_from_its_neighbours_and_a_leaver_is_gone(name, graph, tmp_path):
    # e0 to e4 are one family, of the town e80.
    newcomer = [("new", "r0", kin) for kin in ("e0", "e1", "e2")]
    size = {"queries": 500} if name == "rules" else {"dim": 32, "epochs": 20}
    model = train(graph, name, **size)
    bound = model.bind(changed(graph, newcomer, without="e4"))
    assert bound.predict("new", "r1", k=1)[0].entity == "e80"
    assert "e4" not in [answer.entity for answer in bound.predict("e0", "r0", k=1000)]
    assert "e4" in [answer.entity for answer in model.predict("e0", "r0")]

    bound.save(tmp_path)
    assert kgmodels.load_model(tmp_path).predict("new", "r1") == bound.predict("new", "r1")


@pytest.mark.parametrize("name", ["pairre", "transr"])
def test_a_change_prepares_only_new_entities_and_scores_as_if_it_had_all(name, graph, monkeypatch):
    model = train(graph, name, dim=8, epochs=1)
    model.predict("e0", "r0")
    scorer, prepared = model.module.scorer, []
    real = scorer.against
    monkeypatch.setattr(scorer, "against", lambda *a: prepared.append(len(a[0])) or real(*a))
    live = model.bind(changed(graph, [("new", "r0", "e0")], without="e4"))
    live.predict("new", "r0")
    assert prepared == [1]
    for ranker in (live.ranker, live.ranker.two_way()):
        whole = TableRanker(ranker.graph, scorer, ranker.entities, ranker.relations)
        asked = torch.arange(len(ranker.relations)), torch.arange(len(ranker.relations))
        torch.testing.assert_close(ranker.scores(*asked), whole.scores(*asked), atol=1e-3, rtol=0)


def test_evidence_explains_by_the_new_facts(graph):
    model = train(graph, "evidence", dim=4, epochs=2, rehearsal=False)
    (best,) = model.bind(changed(graph, [("new", "r0", "e0")])).predict(
        "new", "r1", k=1, explain=True
    )
    assert best.entity == "e80"
    assert (best.paths[0].steps[0].head, best.paths[0].steps[0].tail) == ("new", "e0")


def test_what_the_weights_cannot_know_or_have_seen_is_refused(graph):
    model = train(graph, "distmult", dim=4, epochs=1)
    grown = model.with_facts([("e0", "likes", "e1")])
    assert grown.predict("e0", "r0") == model.predict("e0", "r0")
    with pytest.raises(QueryError, match="'likes' is newer than this model"):
        grown.predict("e0", "likes")
    with pytest.raises(QueryError, match="entities, such as 'a'"):
        model.bind(kgmodels.load_graph([("a", "r0", "b")]))
    with pytest.raises(QueryError, match="relations, such as 'likes'"):
        model.bind(kgmodels.load_graph([("e0", "likes", "e1")]))
    swapped = replace(graph, train=graph.train[5:], test=graph.train[:5])
    with pytest.raises(QueryError, match="trained on some of this graph's test"):
        model.bind(swapped).evaluate("test")


@pytest.fixture(scope="module")
def finished():
    graph = replace(families(), drawn=("valid", "test"))
    return train(graph, "evidence", dim=8, epochs=2, rehearsal=False, confidence=True)


NAMES = st.sampled_from(["e0", "e1", "e2", "e80", "e90", *(f"new{n}" for n in range(40))])
FACTS = st.lists(st.tuples(NAMES, st.sampled_from(["r0", "r1", "likes"]), NAMES), max_size=25)


@settings(quick, max_examples=15)
@given(st.lists(st.tuples(FACTS, st.lists(st.integers(0, 999), max_size=8)), max_size=4))
def test_patched_indexes_equal_those_built_afresh(finished, steps):
    model = finished
    for add, remove in steps:
        model.predict("e7", "r0")
        facts = [fact for split in SPLITS for fact in model.dataset.named(split)][::-1]
        model = model.with_facts(add, [facts[n % len(facts)] for n in remove])
    afresh = finished.bind(replace(model.dataset))
    for kind in (Adjacency, Links):
        ours, theirs = (index_of(kind, m.predictor.ranker.graph) for m in (model, afresh))
        np.testing.assert_equal(tuple(ours), tuple(theirs))
    queries = [(name, "r0", None) for name in ["e7", *model.graph.entities.ids[-45:]]]
    assert model.predict_many(queries) == afresh.predict_many(queries)


def test_a_newcomer_does_not_become_the_answer_to_everything(graph):
    model = train(graph, "complex", dim=32, epochs=20).with_facts([("new", "r3", "e88")])
    best = model.predict_many([(f"e{n}", "r0", None) for n in range(80)], k=3)
    assert sum("new" in [answer.entity for answer in answers] for answers in best) <= 10
