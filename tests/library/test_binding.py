"""Trained weights answering from the facts of another graph."""

from dataclasses import replace

import pytest

import kgmodels
from kgmodels.errors import QueryError
from tests.library.helpers import train
from tests.library.test_custom_models import Net, _own_catalogue  # noqa: F401


def changed(graph, add=(), without=None):
    splits = [graph.named(split) for split in ("train", "valid", "test")]
    splits[0] += add
    return kgmodels.load_graph(*([t for t in triples if without not in t] for triples in splits))


@pytest.mark.parametrize("name", ["complex", "transh", "rgcn", "evidence"])
def test_a_newcomer_is_answered_from_its_neighbours_and_a_leaver_is_gone(name, graph, tmp_path):
    # e0 to e4 are one family, of the town e80.
    newcomer = [("new", "r0", kin) for kin in ("e0", "e1", "e2")]
    model = train(graph, name, dim=32, epochs=20)
    bound = model.bind(changed(graph, newcomer, without="e4"))
    assert bound.predict("new", "r1", k=1)[0].entity == "e80"
    assert "e4" not in [answer.entity for answer in bound.predict("e0", "r0", k=1000)]
    assert "e4" in [answer.entity for answer in model.predict("e0", "r0")]

    bound.save(tmp_path)
    assert kgmodels.load_model(tmp_path).predict("new", "r1") == bound.predict("new", "r1")


def test_evidence_explains_by_the_new_facts(graph):
    model = train(graph, "evidence", dim=4, epochs=2, rehearsal=False)
    (best,) = model.bind(changed(graph, [("new", "r0", "e0")])).predict(
        "new", "r1", k=1, explain=True
    )
    assert best.entity == "e80"
    assert (best.paths[0].steps[0].head, best.paths[0].steps[0].tail) == ("new", "e0")


def test_what_the_weights_cannot_know_or_have_seen_is_refused(graph):
    model, module = (train(graph, kind, dim=4, epochs=1) for kind in ("distmult", Net))
    with pytest.raises(QueryError, match="1 of the graph's relations, such as 'likes'"):
        model.bind(changed(graph, [("e0", "likes", "e1")]))
    with pytest.raises(QueryError, match="entities, such as 'a'"):
        model.bind(kgmodels.load_graph([("a", "r0", "b")]))
    with pytest.raises(QueryError, match="entities, such as 'new'"):
        module.bind(changed(graph, [("new", "r0", "e1")]))
    swapped = replace(graph, train=graph.train[5:], test=graph.train[:5])
    with pytest.raises(QueryError, match="trained on some of this graph's test"):
        model.bind(swapped).evaluate("test")
