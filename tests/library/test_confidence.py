"""Answering from every fact, and the confidence of those that a graph lacks."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

import kgmodels
from kgmodels.confidence import features
from kgmodels.confidence.statistics import Statistics
from kgmodels.graph import SPLITS
from kgmodels.queries import both_directions
from tests.library.helpers import graphs, quick, train


def all_facts(graph):
    return sorted(triple for split in SPLITS for triple in graph.named(split))


def some(items, count):
    return [items[place] for place in np.random.default_rng(1).permutation(len(items))[:count]]


def without(facts, removed):
    return kgmodels.load_graph(sorted(set(facts) - set(removed)))


def triples_of(table):
    return table.select("head", "relation", "tail").rows()


@pytest.fixture(scope="module")
def gaps():
    """The sample as one file, less some mirrors and some continents, and the default model."""
    facts = all_facts(kgmodels.sample_graph())
    borders = [fact for fact in facts if fact[1] == "borders"]
    neighbours = Counter(head for head, _, _ in borders)
    mirrors = some([fact for fact in borders if fact[0] < fact[2] and fact[::-1] in borders], 30)
    continents = some([f for f in facts if f[1] == "continent" and neighbours[f[0]] >= 3], 12)
    graph = without(facts, mirrors + continents)
    model = train(graph, "evidence", dim=64, epochs=20, path_budget=300, confidence=True)
    return model, mirrors, continents


def test_every_fact_ranks_first_and_says_which_split_holds_it(gaps):
    model = gaps[0]
    held_out = model.graph.named("test")
    asked = [(head, relation, None) for head, relation, _ in held_out]
    for (_, _, tail), answers in zip(held_out, model.predict_many(asked, k=30), strict=True):
        known = [answer.known is not None for answer in answers]
        assert known == sorted(known, reverse=True)
        assert known == [answer.confidence is None for answer in answers]
        assert {answer.entity: answer.known for answer in answers}[tail] == "test"
    assert {triple.confidence for triple in model.score(held_out)} == {1}


def test_a_second_value_is_unlikely_and_real_gaps_are_found(gaps):
    model, mirrors, continents = gaps
    for relation in ("capital", "continent"):
        asked = [(h, r, None) for h, r, _ in all_facts(model.graph) if r == relation]
        best = [max(a.confidence for a in found) for found in model.predict_many(asked, novel=True)]
        assert np.mean(np.array(best) > 0.5) <= 0.02
    found = model.predict_many([(h, r, None) for h, r, _ in mirrors], k=2, novel=True)
    assert (
        sum(fact[2] in (a.entity, b.entity) for fact, (a, b) in zip(mirrors, found, strict=True))
        >= 27
    )
    assert len(set(triples_of(model.discover(20, "continent"))) & set(continents)) >= 10
    assert model.score([("France", "time_zone", "Spain")])[0].confidence < 0.01


def test_a_triple_has_one_confidence_wherever_it_is_shown_also_after_a_reload(gaps, tmp_path):
    gaps[0].save(tmp_path)
    model, table = kgmodels.load_model(tmp_path), gaps[0].discover(60)
    assert table["confidence"].is_sorted(descending=True)
    for (head, relation, tail), confidence in zip(
        triples_of(table)[::7], table["confidence"][::7], strict=True
    ):
        shown = [
            model.score([(head, relation, tail)]),
            model.predict(head, relation, candidates=[tail]),
            model.predict(None, relation, tail, candidates=[head]),
            model.predict(head, None, tail, candidates=[relation]),
        ]
        assert [found.confidence for (found,) in shown] == pytest.approx([confidence] * 4, abs=1e-4)


def test_discovery_lists_a_symmetric_pair_once_and_keeps_to_given_heads(gaps):
    model = gaps[0]
    pairs = triples_of(model.discover(500, "borders"))
    assert not set(pairs) & {pair[::-1] for pair in pairs}
    assert set(model.discover(50, heads=["France", "Peru"])["head"]) == {"France", "Peru"}


def test_confidence_is_calibrated_when_a_tenth_is_missing():
    facts = all_facts(kgmodels.sample_graph())
    removed = set(some(facts, len(facts) // 10))
    model = train(without(facts, removed), "complex", dim=64, epochs=20, confidence=True)
    table = model.discover(2000)
    said, was_removed = (
        table["confidence"].to_numpy(),
        np.array([t in removed for t in triples_of(table)]),
    )
    for low, high in ((0.1, 0.3), (0.3, 0.7), (0.7, 1)):
        in_band = (said > low) & (said <= high)
        assert in_band.sum() > 30
        assert low < was_removed[in_band].mean() <= high


@pytest.mark.parametrize("name", ["transe", "ensemble"])
def test_refitting_leaves_the_measured_weights_alone_and_only_they_are_built_on(name, graph):
    given = {"dim": 8, "epochs": 3}
    if name == "ensemble":
        given = {"members": [train(graph, m, refit=True, **given) for m in ("rgcn", "complex")]}
    plain, refitted = (train(graph, name, refit=refit, **given) for refit in (None, True))
    torch.testing.assert_close(
        refitted.module.state_dict(), plain.module.state_dict(), atol=0, rtol=0
    )
    np.testing.assert_array_equal(refitted.evaluate().ranks, plain.evaluate().ranks)
    assert (plain.serving.splits, refitted.serving.splits) == ((), ("valid", "test"))
    assert not refitted.embeddings().equals(plain.embeddings())
    head, _, tail = graph.named("test")[0]
    assert refitted.predict(head, None, tail, k=1)[0].known


def test_a_confidence_on_given_splits_never_reads_test(graph):
    other = replace(graph, test=graph.test[:9, ::-1].copy())
    first, second = (train(g, "distmult", dim=8, epochs=2, confidence=True) for g in (graph, other))
    weights = (model.serving.confidence.state_dict() for model in (first, second))
    torch.testing.assert_close(*weights, atol=0, rtol=0)
    assert all(0 < triple.confidence < 1 for triple in first.score(graph.named("test")))


@quick
@given(graph=graphs())
def test_the_paths_between_two_entities_are_those_that_a_search_finds(graph):
    edges = np.stack(both_directions(graph.train, len(graph.relations)), 1).tolist()
    triples = np.array(
        [(h, 0, t) for h in range(len(graph.entities)) for t in range(len(graph.entities))]
    )
    for (head, _, tail), found in zip(
        triples, features.measure(Statistics(graph), triples), strict=True
    ):
        middles = [to for start, _, to in edges if start == head and to not in (head, tail)]
        steps = sum(start == head and to == tail for start, _, to in edges)
        paths = sum(middles.count(start) for start, _, to in edges if to == tail)
        assert (found[features.STEPS], found[features.PATHS]) == (steps, min(paths, 128 - steps))


def test_discovery_offers_no_second_value_where_the_first_is_held_out(graph):
    model = kgmodels.train(graph, "distmult", dim=8, epochs=2, progress=False)
    held_out = {head for head, relation, _ in graph.named("test") if relation == "r1"}
    assert held_out
    assert not held_out & set(model.discover(1000, "r1")["head"])
    assert held_out & set(model.discover(1000, "r0")["head"])
