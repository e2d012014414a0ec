"""What the week does not show. The API in this process has no worker, so its runs stay queued."""

import pytest

import kgmodels
from kgmodels_store.datasets import datasets
from tests.support.graphs import small_triples
from tests.support.processes import until
from tests.support.service import ok, refusal


@pytest.fixture
def path(name):
    return f"/api/datasets/{name}/retraining"


def test_weights_that_saw_the_new_split_are_trained_afresh_and_only_once(
    http, database, name, path, stored
):
    champion = stored("good", 1)
    assert "waits for a champion" in ok(http.put(path, json={"after": 1}))["status"]
    ok(http.put(f"/api/datasets/{name}/aliases/champion", json={"run": champion}))
    assert (ok(http.get(path))["changes"], ok(http.get(path))["run_id"]) == (0, None)

    facts = small_triples()["train"]
    resplit = kgmodels.load_graph(train=facts[20:], valid=facts[:10], test=facts[10:20])
    datasets.create(database, name, resplit)
    run = ok(http.get(f"/api/runs/{until(lambda: ok(http.get(path))['run_id'])}"))
    assert (run["dataset_version"], run["start_from"], run["tags"]) == (2, None, ["retrained"])
    assert run["config"] == ok(http.get(f"/api/runs/{champion}"))["config"]

    ok(http.post(f"/api/runs/{run['id']}/cancel"))
    until(lambda: ok(http.get(path))["changes"] == 0)
    assert ok(http.get("/api/runs", params={"dataset": name}))["total"] == 1


def test_an_order_is_checked_and_goes_with_its_dataset(http, database, name, path):
    graph = kgmodels.load_graph(**small_triples())
    datasets.create(database, name, graph)
    for after in (0, 2.5):
        refusal(http.put(path, json={"after": after}), 422)
    assert ok(http.put(path, json={"after": 0.05, "promote": False}))["promote"] is False
    ok(http.delete(f"/api/datasets/{name}"))
    datasets.create(database, name, graph)
    assert ok(http.get(path))["after"] is None
