"""Weights and dates: how they stand in a graph, how they are read, and splitting by time."""

from dataclasses import replace

import numpy as np

from kgmodels import Graph, load_graph
from kgmodels.graph.changes import Changes, changed
from tests.graph.helpers import FACTS


def weights_by_name(graph):
    named = [fact for split in ("train", "valid", "test") for fact in graph.named(split)]
    return dict(zip(named, graph.weights_of(graph.facts).tolist(), strict=True))


def test_weights_follow_their_facts_through_moves_changes_and_saving(tmp_path):
    graph = load_graph(FACTS).with_details(weights=np.arange(len(FACTS), dtype=float))
    expected = weights_by_name(graph)
    assert weights_by_name(replace(graph, train=graph.test, test=graph.train[::-1])) == expected

    gone = [fact for fact in FACTS if "city0" in fact]
    changed(graph, Changes([("new", "knows", "p1")], gone)).save(tmp_path)
    found = weights_by_name(Graph.load(tmp_path))
    assert np.isnan(found.pop(("new", "knows", "p1")))
    assert found == {fact: weight for fact, weight in expected.items() if fact not in gone}
