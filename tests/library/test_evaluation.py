from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgmodels.catalogue import restore_model
from kgmodels.errors import DivergedError, QueryError
from kgmodels.evaluation import Evaluation
from kgmodels.model import TrainedModel
from kgmodels.ranker import Ranker
from tests.library.helpers import graph_of, graphs, quick, slow_ranks


def distmult(graph, entities, relations):
    metadata = {"model": "distmult", "config": {"dim": entities.shape[1]}, "details": {}}
    tensors = {"entities": entities, "relations": relations}
    return TrainedModel(restore_model(graph, tensors, metadata))


@quick
@given(graph=graphs(), seed=st.integers(0, 99), split=st.sampled_from(["valid", "test"]))
def test_ranks_equal_those_of_a_slow_evaluator(graph, seed, split, device, monkeypatch):
    monkeypatch.setattr(Ranker, "block_size", 1 + seed % 5)
    # Small whole numbers give exact scores and many ties.
    random, count = np.random.default_rng(seed), len(graph.relations)
    entities = random.integers(-1, 2, (len(graph.entities), 3))
    relations = random.integers(-1, 2, (2 * count, 3))

    def scores_of(head, relation, tail):
        anchor, directed = (tail, relation + count) if head is None else (head, relation)
        return entities @ (entities[anchor] * relations[directed])

    model = distmult(
        graph, *(torch.tensor(x, device=device).float() for x in (entities, relations))
    )
    np.testing.assert_array_equal(model.evaluate(split).ranks, slow_ranks(graph, split, scores_of))


def test_a_constant_model_scores_like_chance(graph, device):
    count = len(graph.entities)
    model = distmult(graph, torch.ones(count, 4, device=device), torch.ones(8, 4, device=device))
    metrics = model.evaluate().metrics
    assert metrics["raw"]["both"]["mr"] == (count + 1) / 2
    assert metrics["filtered"]["both"]["hits_at_10"] == 0


@pytest.mark.parametrize("bad", [torch.nan, torch.inf])
def test_one_score_that_is_not_a_number_fails_the_evaluation(graph, bad, device):
    entities = torch.ones(len(graph.entities), 4, device=device)
    entities[-1, 0] = bad
    with pytest.raises(DivergedError, match="not finite"):
        distmult(graph, entities, torch.ones(8, 4, device=device)).evaluate()


def test_metrics_by_side_relation_and_kind():
    valid, test = [(1, 0, 0), (2, 0, 0)], [(0, 0, 3), (4, 1, 1)]
    graph = graph_of([*valid, *test, (0, 0, 1), (0, 0, 2), (2, 1, 3)], 5, 2, held_out=2)
    filtered, raw = [[1, 4], [2, 20]], [[1, 5], [3, 20]]
    evaluation = Evaluation(graph, "test", np.array([filtered, raw], np.float32))

    assert evaluation.metrics["filtered"]["both"] == pytest.approx(
        {"mrr": 0.45, "mr": 6.75, "hits_at_1": 0.25, "hits_at_3": 0.5, "hits_at_10": 0.75}
    )
    assert evaluation.metrics["raw"]["head"]["mr"] == 3
    assert evaluation.unseen == 1
    assert [
        (row["relation"], row["kind"], row["metrics"]["filtered"]["tail"]["mr"])
        for row in evaluation.per_relation
    ] == [("r0", "1-N", 2), ("r1", "1-1", 20)]
    assert [row["kind"] for row in evaluation.per_kind] == ["1-1", "1-N"]


def test_an_empty_split_is_refused_by_name(graph):
    model = distmult(replace(graph, test=graph.test[:0]), torch.ones(91, 2), torch.ones(8, 2))
    with pytest.raises(QueryError, match="no test triples"):
        model.evaluate()
