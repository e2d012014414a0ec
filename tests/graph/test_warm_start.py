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
    earlier = trained(kgmodels.load_graph(FACTS), "transe", reciprocal=reciprocal)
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
