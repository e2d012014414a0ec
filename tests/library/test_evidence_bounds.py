"""What evidence does differently on large graphs must give the same answers."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.catalogue import resolve_config
from kgmodels.evidence import base_scores, projection, shortlist
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.hashing import index_table, look_up_all
from kgmodels.evidence.paths import cost_back, explore, new_walk, reverse_key
from kgmodels.evidence.rules import Rules
from kgmodels.graph import GraphStats
from kgmodels.queries import AnswerIndex
from tests.library.helpers import graphs, quick, train


@quick
@given(graph=graphs())
def test_the_adjacency_has_trains_answers_and_each_edge_leads_back(graph):
    ours, index = Adjacency.of(graph.train, graph.stats), AnswerIndex(graph.train, graph.stats)
    every = np.indices((graph.stats.entities, ours.relations)).reshape(2, -1)
    np.testing.assert_equal(ours.answers(*every), index.answers(*every))
    groups = index.queries()
    assert (groups.anchors[ours.group_back] == ours.targets).all()
    inverses = (np.repeat(groups.relations, groups.counts) + graph.stats.relations) % ours.relations
    assert (groups.relations[ours.group_back] == inverses).all()


@quick
@given(graph=graphs(), budget=st.integers(1, 12))
def test_no_length_of_path_exceeds_the_budget(graph, budget):
    walk = new_walk(3, budget)
    expansions = explore(Adjacency.of(graph.train, graph.stats), 0, walk)
    paths = np.bincount(walk.length[walk.expansion[1 : walk.first_path[expansions]]])
    assert (paths <= budget).all()


@quick
@given(graph=graphs())
def test_a_paths_cost_from_its_end_is_that_of_the_opposite_path(graph):
    adjacency = Adjacency.of(graph.train, graph.stats)
    ahead, back = [], []
    for start in range(graph.stats.entities):
        walk = new_walk(2, 10_000)
        for path in range(1, walk.first_path[explore(adjacency, start, walk)]):
            ahead.append((start, walk.end[path], round(walk.cost[walk.expansion[path]], 6)))
            back.append((walk.end[path], start, round(cost_back(adjacency, walk, path), 6)))
    assert sorted(back) == sorted(ahead)


@quick
@given(held=st.sets(st.integers(1, 200)))
def test_a_table_finds_its_keys_and_no_others(held):
    keys = np.array(list(held), np.int64)
    found = look_up_all(*index_table(keys, np.arange(len(keys))), np.arange(201))
    assert found.tolist() == [list(held).index(key) if key in held else -1 for key in range(201)]


@quick
@given(rules=st.sets(st.tuples(st.sampled_from([1, 2, 3, 4, 7, 23]), st.integers(0, 3))))
def test_a_rule_knows_itself_read_from_the_other_end(rules):
    keys = sorted(body * 4 + relation for body, relation in rules)
    index = Rules(np.array(keys, np.int64), np.ones((len(keys), 4), np.int64), 2, 4).index
    turned = [reverse_key(*divmod(key, 4), 4) for key in keys]
    assert index.backwards.tolist() == [keys.index(key) if key in keys else -1 for key in turned]


@pytest.mark.parametrize("width", [640, 1000])
def test_the_best_of_a_wide_row_are_found_by_runs(monkeypatch, width):
    monkeypatch.setattr(base_scores, "WIDE", 0)
    scores = torch.randn(50, width, generator=torch.Generator().manual_seed(0))
    scores[0, :-3] = -torch.inf
    expected = scores.topk(7).indices
    expected[0, 3:] = -1
    assert torch.equal(base_scores.best_ids(scores, 7), expected)


@pytest.mark.parametrize("base", ["complex", "transe"])
def test_scoring_only_the_shortlist_backwards_changes_no_score(graph, monkeypatch, base):
    base = train(graph, base, dim=4, epochs=2)
    ranker = train(graph, "evidence", base=base, rehearsal=False).ranker
    asked, vectors = (torch.arange(40), torch.arange(40) % 8), ranker.entity_vectors()
    features, components = (
        ranker.shortlister(*asked)[0].features,
        projection.Projection.fit(vectors)(vectors),
    )
    monkeypatch.setattr(shortlist, "WIDE", 16)
    monkeypatch.setattr(projection, "WIDE", 16)
    torch.testing.assert_close(ranker.shortlister(*asked)[0].features, features, atol=1e-3, rtol=0)
    in_blocks = projection.Projection.fit(vectors)(vectors)
    torch.testing.assert_close(
        in_blocks @ in_blocks.T, components @ components.T, atol=1e-4, rtol=0
    )


def test_only_large_graphs_with_ample_validation_go_without_rehearsal():
    def rehearses(stats):
        return resolve_config("evidence", "default", {}, stats).rehearsal

    large = GraphStats(1_000_000, 500, 9_960_000, 20_000, 20_000, 0)
    assert not rehearses(large)
    assert rehearses(replace(large, valid=5000))
    assert rehearses(GraphStats(14_951, 1345, 483_142, 50_000, 59_071, 0))
