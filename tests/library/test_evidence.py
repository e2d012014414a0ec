from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

from kgmodels.errors import ConfigError
from kgmodels.evidence.adjacency import Adjacency
from kgmodels.evidence.paths import explore, new_walk, reverse_key, unpack_body
from kgmodels.evidence.rules import mine_rules
from kgmodels.queries import FOLDS, both_directions, fold_of
from kgmodels.training.reranking import examples, fitting
from tests.library.helpers import graph_of, graphs, quick, train


@pytest.fixture(scope="module")
def base(graph):
    """Too weak to learn the families, which the paths know."""
    return train(graph, "complex", dim=4, epochs=2)


@pytest.fixture(scope="module")
def model(graph, base):
    return train(graph, "evidence", base=base)


def mrr(model, split):
    return model.evaluate(split).metrics["filtered"]["both"]["mrr"]


def returned(generator):
    try:
        while True:
            next(generator)
    except StopIteration as stop:
        return stop.value


@quick
@given(graph=graphs(most_entities=6))
def test_rules_are_counted_as_by_listing_every_path(graph):
    arrows = np.stack(both_directions(graph.train, len(graph.relations)), 1).tolist()
    paths, level = [], [((start,), ()) for start in range(len(graph.entities))]
    for _ in range(3):
        level = [
            ((*stops, target), (*body, relation))
            for stops, body in level
            for source, relation, target in arrows
            if source == stops[-1] and target not in stops
        ]
        paths += level
    holds, applies, starts = Counter(), Counter(), {}
    for stops, body in paths:
        for relation in {r for source, r, _ in arrows if source == stops[0]}:
            applies[body, relation] += 1
            if [stops[0], relation, stops[-1]] in arrows and body != (relation,):
                holds[body, relation] += 1
                starts.setdefault((body, relation), set()).add(stops[0])

    directed = 2 * len(graph.relations)
    rules = returned(mine_rules(Adjacency.of(graph.train, graph.stats), longest=3, budget=10_000))
    found = {
        (tuple(unpack_body(key // directed, directed)), key % directed): tuple(counts[:2])
        for key, counts in zip(rules.keys.tolist(), rules.counts.tolist(), strict=True)
    }
    assert found == {rule: (holds[rule], applies[rule]) for rule in holds if len(starts[rule]) > 1}


def test_a_rule_read_from_the_other_end():
    body, relation = divmod(reverse_key((0 + 1) * 7 + (4 + 1), 2, 6), 6)
    assert (unpack_body(body, 6), relation) == ([1, 3], 5)


def test_the_budget_drops_a_hubs_paths_and_keeps_the_telling_ones():
    hub = [(person, 0, 1) for person in (0, *range(4, 500))]
    graph = graph_of([*hub, (0, 1, 2), (2, 1, 3)], 500, 2, held_out=0)
    walk = new_walk(2, 10)
    expansions = explore(Adjacency.of(graph.train, graph.stats), 0, walk)
    assert walk.end[1 : walk.first_path[expansions]].tolist() == [1, 2, 3]


@quick
@given(graph=graphs())
def test_every_path_is_in_train_and_leads_to_the_answer(graph):
    model, facts = train(graph, "evidence", dim=2, epochs=1), set(graph.named("train"))
    for anchor in graph.entities.ids:
        for query in ({"head": anchor}, {"tail": anchor}):
            for answer in model.predict(relation="r0", explain=True, **query):
                assert bool(answer.paths) != bool(answer.note)
                for path in answer.paths:
                    place = anchor
                    for step, atom in zip(path.steps, path.rule.body, strict=True):
                        assert (step.head, step.relation, step.tail) in facts
                        assert (step.relation, step.inverse) == (atom.relation, atom.inverse)
                        start, end = (
                            (step.tail, step.head) if step.inverse else (step.head, step.tail)
                        )
                        assert start == place
                        place = end
                    assert place == answer.entity
                    assert (path.rule.relation, path.rule.inverse) == ("r0", "tail" in query)
                    assert 2 <= path.rule.holds <= path.rule.applies


def test_paths_mend_a_weak_base_and_explain_why(graph, base, model):
    assert mrr(base, "test") < 0.5
    assert mrr(model, "test") > 0.85
    head, _, tail = next(triple for triple in graph.named("test") if triple[1] == "r0")
    answers = model.predict(head, "r0", explain=True)
    in_train = sum(triple[:2] == (head, "r0") for triple in graph.named("train"))
    assert [answer.known == "train" for answer in answers] == [n < in_train for n in range(10)]
    assert (
        next(answer for answer in answers if answer.entity == tail).paths[0].rule.confidence > 0.6
    )
    assert "Only runs of the evidence and rules" in base.predict(head, "r0", explain=True)[0].note


def test_a_short_list_leaves_the_rest_below_it_in_the_base_order(graph, base):
    model = train(graph, "evidence", base=base, shortlist=9)
    ours, theirs = (
        [a.entity for a in m.predict("e0", "r0", k=99) if a.known != "train"] for m in (model, base)
    )
    assert model.module.summary["reranked"]
    assert ours[9:] == [entity for entity in theirs if entity not in ours[:9]]


def test_the_test_split_changes_nothing_and_an_own_base_equals_a_given_one(graph, model):
    other = train(replace(graph, test=graph.test[:9, ::-1].copy()), "evidence", dim=4, epochs=2)
    torch.testing.assert_close(other.module.state_dict(), model.module.state_dict(), atol=0, rtol=0)
    asked = torch.arange(40), torch.arange(40) % 8
    assert torch.equal(other.ranker.scores(*asked), model.ranker.scores(*asked))


def test_no_validation_triple_is_ranked_by_a_network_that_was_taught_it(graph, base, monkeypatch):
    taughts, validations, fit, choose = [], [], fitting.teach, fitting._fit_if_useful
    monkeypatch.setattr(fitting, "teach", lambda *a: taughts.append(a[2]) or fit(*a))
    monkeypatch.setattr(
        fitting, "_fit_if_useful", lambda *a: validations.append(a[0]) or choose(*a)
    )
    model, (validation,) = train(graph, "evidence", base=base), validations

    # The first to be taught is the rehearsal, which holds no validation triple.
    for fold, taught in enumerate(taughts[1 : FOLDS + 1]):
        rows, columns = taught.nonzero(as_tuple=True)
        relations = validation.relations[rows]
        assert len(rows) > 40
        assert (fold_of(validation.anchors[rows], relations) != fold).all()
        assert (fold_of(validation.ids[rows, columns], (relations + 4) % 8) != fold).all()

    # Spoiling the network that saw all of validation shows in test, and not in validation.
    before = mrr(model, "valid")
    model.ranker.rerankers[FOLDS].last.weight.neg_()
    assert mrr(model, "valid") == before
    assert mrr(model, "test") < 0.5


def test_the_base_order_is_kept_when_validation_is_small_or_shows_no_gain(graph, monkeypatch):
    def assert_keeps_the_base(graph, words):
        base = train(graph, "complex", dim=4, epochs=2)
        model = train(graph, "evidence", base=base)
        assert words in model.module.summary["notes"][0]
        np.testing.assert_array_equal(model.evaluate().ranks[0], base.evaluate().ranks[0])

    assert_keeps_the_base(replace(graph, valid=graph.valid[:10]), "Validation has 10 triples")
    monkeypatch.setattr(fitting, "teach", lambda *_: iter(()))
    assert_keeps_the_base(graph, "gained nothing")


def test_discovery_finds_hidden_facts_and_exports_are_the_bases(graph, base, model):
    blind = replace(graph, test=graph.test[:0])
    found = model.bind(blind).discover(10, "r0")
    assert len(set(found.select("head", "relation", "tail").rows()) & set(graph.named("test"))) >= 8
    assert model.embeddings("relations").equals(base.embeddings("relations"))


def test_a_warm_start_takes_the_bases_weights(graph):
    earlier = train(graph, "evidence", dim=4, epochs=2)
    warm = train(graph, None, start_from=earlier, learning_rate=1e-9)
    torch.testing.assert_close(warm.ranker.base.entities, earlier.ranker.base.entities)


def test_evidence_cannot_be_the_base_of_evidence(graph, model):
    with pytest.raises(ConfigError, match="not an evidence run"):
        train(graph, "evidence", base=model)


@pytest.mark.parametrize("new", [0, 100])
def test_a_warm_runs_twin_is_as_well_taught_and_never_saw_what_is_hidden(graph, new, monkeypatch):
    earlier = train(replace(graph, train=graph.train[new:]), "evidence", dim=4, rehearsal=False)
    twins, start = [], examples.Trainer
    monkeypatch.setattr(
        examples, "Trainer", lambda *a, **k: twins.append(start(*a, **k)) or twins[-1]
    )
    train(graph, None, start_from=earlier, rehearsal=True)
    (twin,) = twins
    if new:
        assert twin.setup.start_from.graph is earlier.graph
        assert set(earlier.graph.named("train")) < set(twin.setup.graph.named("train"))
    else:
        config, cold = twin.result().config, earlier.config
        assert not twin.setup.start_from
        assert (config.epochs, config.learning_rate) == (-(-cold.epochs // 3), cold.learning_rate)
