"""True or false, against brute force."""

from dataclasses import replace
from itertools import product
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgmodels import Graph, TrainedModel, load_graph
from kgmodels.errors import QueryError
from kgmodels.evaluation.classification import FEWEST_EXAMPLES, classify
from kgmodels.graph import Vocabulary
from tests.graph.helpers import QUICK, links
from tests.library.helpers import predicted_scores, train

# Each example is a relation and a score. There are few scores, so that many tie.
EXAMPLES = st.lists(st.tuples(st.integers(0, 2), st.integers(-4, 4)), min_size=1, max_size=25)
CUTS = np.arange(-4.5, 5)


def classified(*parts):
    """From the examples of valid, its negatives, test and its negatives."""
    arrays = [np.array([(0, r, s + 50) for r, s in part], int).reshape(-1, 3) for part in parts]
    names = Vocabulary(list(map(str, range(100)))), Vocabulary(list("abc"))
    fields = ("valid", "valid_negatives", "test", "test_negatives")
    graph = Graph(*names, np.array([[0, 0, 0]]), **dict(zip(fields, arrays, strict=True)))
    return classify(graph, lambda triples: triples[:, 2] - 50)


def right(true, false, cut):
    return sum(s > cut for _, s in true) + sum(s < cut for _, s in false)


@QUICK
@given(EXAMPLES, EXAMPLES, EXAMPLES, EXAMPLES)
def test_the_figures_are_those_of_their_definitions(valid, valid_false, test, test_false):
    found = classified(valid, valid_false, test, test_false)
    for split, true, false in (("valid", valid, valid_false), ("test", test, test_false)):
        wins = [(a > b) + (a == b) / 2 for (_, a), (_, b) in product(true, false)]
        precisions = [
            sum(s >= level for _, s in true) / sum(s >= level for _, s in true + false)
            for _, level in true
        ]
        assert found[split].auroc == pytest.approx(fmean(wins))
        assert found[split].average_precision == pytest.approx(fmean(precisions))

    # The figures must be those of some choice among the thresholds that are best on validation.
    def of(relation, *parts):
        return [[example for example in part if example[0] == relation] for part in parts]

    def best_cuts(true, false):
        most = max(right(true, false, cut) for cut in CUTS)
        return [cut for cut in CUTS if right(true, false, cut) == most]

    def figures(true, false, cuts):
        hits, alarms = (sum(s > cuts[r] for r, s in part) for part in (true, false))
        accuracy = (hits + len(false) - alarms) / len(true + false)
        return accuracy, 2 * hits / (hits + alarms + len(true))

    own = [of(relation, valid, valid_false) for relation in range(3)]
    possible = {
        (*figures(valid, valid_false, cuts), *figures(test, test_false, cuts))
        for common in best_cuts(valid, valid_false)
        for cuts in product(
            *(best_cuts(*p) if len(p[0] + p[1]) >= FEWEST_EXAMPLES else [common] for p in own)
        )
    }
    assert tuple(x for split in found.values() for x in (split.accuracy, split.f1)) in possible
    assert classified(valid, valid_false, test_false, test)["valid"] == found["valid"]


def test_a_relation_with_only_true_examples_does_not_accept_everything():
    valid = [(0, 10)] * 5 + [(1, 30)] * 5, [(0, 0)] * 5
    assert classified(*valid, [(1, 20), (2, 6)], [(1, 4), (2, 4)])["test"].accuracy == 1


def test_without_false_validation_triples_thresholds_come_from_corrupted_ones():
    true = links("r")
    graph = load_graph(true, test_negatives=[(t, r, h) for h, r, t in true[:30]])
    facts = {tuple(row) for row in np.concatenate([graph.train, graph.valid, graph.test])}

    def oracle(triples):
        return [7 + (tuple(row) in facts) for row in triples]

    [(split, found)] = classify(graph, oracle).items()
    assert (split, found.accuracy, found.f1) == ("test", 1, 1)
    blind = classify(replace(graph, valid=graph.valid[:0]), oracle)["test"]
    assert (blind.accuracy, blind.f1, blind.auroc) == (None, None, 1)
    with pytest.raises(QueryError, match="no false triples"):
        classify(load_graph(true), oracle)


def test_a_model_classifies_by_both_ends_however_its_graph_is_numbered():
    true = links("r") + links("s")
    graph = load_graph([(*t, 1) for t in true] + [(t, r, h, 0) for h, r, t in true[::5]])
    model = train(graph, "complex", dim=8, epochs=1)
    # A refitted model answers from test too, so it must be classified by its measured weights.
    found, scores_of = model.classify(), predicted_scores(TrainedModel(model.module))

    def both_ends(triples):
        return [scores_of(h, r, None)[t] + scores_of(None, r, t)[h] for h, r, t in triples]

    assert vars(found["test"]) == pytest.approx(vars(classify(graph, both_ends)["test"]), abs=1e-3)
    flipped = {name: rows * [1, -1, 1] + [0, 1, 0] for name, rows in graph.arrays.items()}
    other = model.bind(replace(graph, relations=Vocabulary(["s", "r"]), **flipped))
    assert other.classify() == found
    with pytest.raises(QueryError, match="were trained on"):
        model.bind(replace(graph, train=graph.train[5:], test=graph.train[:5])).classify()
