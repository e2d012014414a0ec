"""The rules model, and datasets whose test entities training never saw."""

from dataclasses import replace

import numpy as np
import pytest

import kgmodels
from kgmodels.contract import families, mrr
from kgmodels.errors import ConfigError
from kgmodels.graph import Vocabulary
from kgmodels.importing.saved import adopt_saved, describe_saved
from kgmodels.promotion import Contest
from tests.library.helpers import train


def inductive(shared=()):
    """Other families, of other towns and trades, apart from the entities in `shared`."""
    old, new = families(), families(12, held_out=30)
    ids = [name if name in shared else f"new {name}" for name in new.entities.ids]
    entities = old.entities.extended(ids)
    moved = {name: rows.copy() for name, rows in new.arrays.items()}
    for rows in moved.values():
        rows[:, ::2] = entities.positions(ids)[rows[:, ::2]]
    return replace(
        old, entities=entities, inference=moved["train"], valid=moved["valid"], test=moved["test"]
    )


@pytest.fixture(scope="module")
def model():
    return kgmodels.train(inductive(), queries=600, progress=False)


@pytest.fixture(scope="module")
def table():
    towns_and_trades = [f"e{number}" for number in range(60, 71)]
    return train(inductive(towns_and_trades), "complex", dim=8, epochs=2)


def test_it_is_the_default_for_an_inductive_dataset_and_ranks_within_the_inference_graph(model):
    assert model.name == "rules"
    assert mrr(model) > 0.9
    answers = model.predict("new e0", "r0", k=1000)
    assert len(answers) == 71
    assert all(answer.entity.startswith("new ") for answer in answers)


def test_it_holds_nothing_per_entity(model):
    sizes = {size for tensor in model.module.state_dict().values() for size in tensor.shape}
    assert not sizes & {len(model.dataset.entities), len(model.graph.entities)}


def test_a_newcomer_gets_a_path_and_a_confidence_also_after_a_reload(model, tmp_path):
    model.with_facts([("baby", "r0", "new e0"), ("baby", "r0", "new e1")]).save(tmp_path)
    (best,) = kgmodels.load_model(tmp_path).predict("baby", "r1", k=1, explain=True)
    assert best.entity == "new e60"
    assert best.paths[0].steps[0].head == "baby"
    assert best.confidence > 0.3


def test_it_reads_no_held_out_triple_and_binds_to_strangers():
    graph = families()
    blind = replace(graph, valid=graph.valid[:0], test=graph.test[:0])
    ours, theirs = (train(some, "rules", queries=300) for some in (graph, blind))
    np.testing.assert_equal(
        *(m.module.state_dict()["reranker.0.last.weight"].numpy() for m in (ours, theirs))
    )
    strangers = replace(graph, entities=Vocabulary([f"x{n}" for n in range(len(graph.entities))]))
    assert mrr(ours.bind(strangers)) == mrr(ours) > 0.9


def test_valid_may_belong_to_the_training_graph():
    model = train(replace(inductive(), valid=families().valid), "rules", queries=300)
    assert model.evaluate("valid").ranks.shape[-1] == 60
    assert model.evaluate("valid").metrics["filtered"]["both"]["mrr"] > 0.9


def test_a_table_needs_neighbours_for_the_new_entities(table):
    with pytest.raises(ConfigError, match=r"shares no entity with train.*Train rules"):
        train(inductive(), "complex")
    assert len(table.module.graph.entities) == 91
    assert table.evaluate("test").ranks.max() <= 71


def test_an_ensemble_has_weights_though_valid_belongs_to_the_inference_graph(table):
    twins = train(table.dataset, "ensemble", members=[table, table])
    assert twins.details()["weights"] == [0.5, 0.5]
    assert mrr(twins) == pytest.approx(mrr(table))


@pytest.mark.parametrize("kind", ["model", "table"])
def test_a_model_of_an_inductive_dataset_can_be_published(kind, request, tmp_path):
    (trained := request.getfixturevalue(kind)).save(tmp_path)
    for file in tmp_path.glob("bound.*"):  # They are not sent.
        file.unlink()
    graph = trained.dataset
    assert describe_saved(tmp_path, graph).model == trained.name
    adopted = adopt_saved(tmp_path, graph)
    np.testing.assert_array_equal(adopted.evaluate().ranks, trained.evaluate().ranks)
    assert adopted.predict("new e0", "r0") == trained.predict("new e0", "r0")
    with pytest.raises(ConfigError, match="that the dataset lacks"):
        describe_saved(tmp_path, replace(graph, train=graph.train[1:]))


def test_rules_that_learned_a_test_triple_from_the_inference_graph_are_refused(model, tmp_path):
    model.save(tmp_path)
    graph = model.dataset
    with pytest.raises(ConfigError, match="1 triple that the dataset holds out"):
        describe_saved(
            tmp_path, replace(graph, inference=graph.inference[1:], test=graph.inference[:1])
        )


def test_a_contest_ranks_among_the_entities_that_valid_belongs_to(model, monkeypatch):
    graph = replace(inductive(), valid=families().valid)
    own = model.bind(graph).evaluate("valid").ranks
    monkeypatch.setattr("kgmodels.promotion.MOST_RANKED", 20)
    contest = Contest(model, model, graph, (own, None))
    np.testing.assert_array_equal(*contest.reciprocal_ranks)
    assert not any(name.startswith("new ") for name in contest.graph.entities.ids)
    assert contest.changed_answers() == (40, [])
