import json

import pytest
import torch

import kgmodels
from kgmodels.catalogue import resolve_config
from kgmodels.errors import ConfigError
from tests.graph.helpers import FACTS

STILL = {"learning_rate": 1e-12, "epochs": 1, "progress": False}


def trained(graph, model="complex", **settings):
    return kgmodels.train(graph, model, dim=8, epochs=1, init_scale=0.5, progress=False, **settings)


def vectors(model, of="entities"):
    return dict(model.embeddings(of).select("id", "vector").rows())


@pytest.mark.parametrize("reciprocal", [True, False])
def test_weights_follow_their_names_and_newcomers_start_by_their_neighbours(reciprocal):
    earlier = trained(kgmodels.load_graph(FACTS), "transe", reciprocal=reciprocal, refit=False)
    added = [("p1", "knows", "a"), ("a", "knows", "b"), ("p1", "hires", "c")]
    graph = kgmodels.update_graph(earlier.graph, added, remove_entities=["city0"])
    model = kgmodels.train(graph, start_from=earlier, **STILL)
    for of in ("entities", "relations", "inverse_relations"):
        before, after = vectors(earlier, of), vectors(model, of)
        for name in before.keys() - {"city0"}:
            assert after[name] == pytest.approx(before[name], abs=1e-6)
    start, step = (
        torch.tensor(vectors(earlier)["p1"]),
        torch.tensor(vectors(earlier, "relations")["knows"]),
    )
    assert vectors(model)["a"] == pytest.approx((start + step).tolist(), abs=1e-5)
    assert vectors(model)["b"] == pytest.approx((start + 2 * step).tolist(), abs=1e-5)


def test_a_warm_run_takes_the_earlier_settings_and_fewer_epochs():
    earlier = trained(kgmodels.load_graph(FACTS), "distmult", dropout=0.25)
    model = kgmodels.train(earlier.graph, start_from=earlier, progress=False)
    fresh = resolve_config("distmult", "default", {}, earlier.graph.stats)
    assert (model.name, model.config.dim, model.config.dropout) == ("distmult", 8, 0.25)
    assert model.config.epochs <= fresh.epochs / 5
    again = kgmodels.train(earlier.graph, start_from=model, epochs=1, progress=False)
    assert again.config.learning_rate == model.config.learning_rate < fresh.learning_rate


def test_weights_that_saw_held_out_triples_are_refused_even_by_inheritance(tmp_path):
    first = trained(kgmodels.load_graph(FACTS[:14], FACTS[14:15], FACTS[15:]))
    third = kgmodels.load_graph(FACTS[1:14], FACTS[14:15], [FACTS[0], FACTS[15]])
    second = kgmodels.update_graph(first.graph, remove=FACTS[:1])
    kgmodels.train(second, start_from=first, **STILL).save(tmp_path)
    for earlier in (first, kgmodels.load_model(tmp_path)):
        with pytest.raises(ConfigError, match="trained on 1 triple that this graph holds out"):
            kgmodels.train(third, start_from=earlier, **STILL)
    assert kgmodels.train(third, start_from=trained(second), **STILL).graph is third


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("complex", {"model": "transe"}, "that run is complex"),
        ("complex", {"dim": 16}, "dim: must be 8"),
        ("complex", {"graph": kgmodels.load_graph([("x", "knows", "y")])}, "shares no entity"),
        ("rgcn", {}, "train it afresh"),
    ],
)
def test_weights_that_do_not_fit_are_refused(kind, change, message):
    earlier = trained(kgmodels.load_graph(FACTS), kind)
    with pytest.raises(ConfigError, match=message):
        kgmodels.train(**{"graph": earlier.graph, **change}, start_from=earlier, **STILL)


@pytest.mark.parametrize("role", range(3), ids=["head", "relation", "tail"])
def test_what_weights_saw_outlasts_versions_that_lack_its_names(role, tmp_path):
    rare = tuple("rare" if place == role else name for place, name in enumerate(FACTS[0]))
    model = trained(kgmodels.load_graph([*FACTS[:14], rare], FACTS[14:15], FACTS[15:]))
    without = kgmodels.load_graph(FACTS[:14], FACTS[14:15], FACTS[15:])
    for _ in range(2):
        kgmodels.train(without, start_from=model, **STILL).save(tmp_path)
        model = kgmodels.load_model(tmp_path)
    assert model.inherited == [rare]
    assert kgmodels.train(without, "evidence", base=model, progress=False).inherited == [rare]

    again = tuple(name if name == "rare" else "p5" for name in rare)
    train = [*FACTS[:14], again if role == 1 else (again[0], rare[1], again[2])]
    with pytest.raises(ConfigError, match="trained on 1 triple that this graph holds out"):
        kgmodels.train(kgmodels.load_graph(train, FACTS[14:15], [rare]), start_from=model, **STILL)


def test_the_numbered_record_of_format_1_still_guards(tmp_path):
    trained(kgmodels.load_graph(FACTS[1:14], FACTS[14:15], FACTS[15:])).save(tmp_path)
    graph, (head, relation, tail) = kgmodels.Graph.load(tmp_path), FACTS[0]
    row = [graph.entities.index(head), graph.relations.index(relation), graph.entities.index(tail)]
    metadata = json.loads((tmp_path / "model.json").read_text())
    metadata |= {"format_version": 1, "inherited": [row]}
    (tmp_path / "model.json").write_text(json.dumps(metadata))
    assert kgmodels.load_model(tmp_path).inherited == [tuple(FACTS[0])]


def test_a_recipe_that_a_warm_start_would_ignore_is_refused():
    graph = kgmodels.load_graph(FACTS)
    with pytest.raises(ConfigError, match="recipe: a warm start keeps"):
        kgmodels.train(graph, recipe="paper", start_from=trained(graph, "transe"), **STILL)
    paper = trained(graph, "transe", recipe="paper")
    assert kgmodels.train(graph, recipe="paper", start_from=paper, **STILL).config.loss == "margin"
