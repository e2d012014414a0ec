import getpass

import pytest

from kgmodels import load_graph
from kgmodels_store import actor, tokens
from kgmodels_store.datasets import datasets
from tests.support.graphs import small_triples
from tests.support.service import ok, refusal


@pytest.fixture(scope="module")
def ada(database):
    with database.write() as session:
        return {"Authorization": f"Bearer {tokens.create(session, 'ada', can_write=True)}"}


@pytest.fixture
def dataset(database, name):
    with actor.acting_as("grace"):
        return datasets.create(database, name, load_graph(**small_triples())).name


def listed(http, path, *fields, **filters):
    items = ok(http.get(path, params=filters))["items"]
    return [tuple(item[field] for field in fields) for item in reversed(items)]


def test_the_log_says_who_did_what_even_once_it_is_deleted(http, ada, dataset):
    run = ok(http.post("/api/runs", json={"dataset": dataset, "model": "complex"}, headers=ada))
    path = f"/api/runs/{run['id']}"
    for _ in range(2):  # The second time changes nothing.
        ok(http.patch(path, json={"add_tags": ["old"]}))
    refusal(http.delete(path), 409)
    ok(http.post(f"{path}/cancel"))
    ok(http.delete(f"/api/datasets/{dataset}?with_runs=true", headers=ada))
    assert listed(http, "/api/activity", "created_by", "action", dataset=dataset) == [
        ("grace", "version.created"),
        ("ada", "run.created"),
        (getpass.getuser(), "run.annotated"),
        (getpass.getuser(), "run.cancelled"),
        ("ada", "run.deleted"),
        ("ada", "version.deleted"),
    ]
    by_ada = listed(http, "/api/activity", "action", run=run["id"], action="run", created_by="ada")
    assert by_ada == [("run.created",), ("run.deleted",)]
    assert not listed(http, "/api/activity", "action", since="2999-01-01T00:00:00Z")


def test_lists_filter_by_who_made_them_and_trials_belong_to_their_sweeps_maker(http, ada, dataset):
    asked = {"dataset": dataset, "model": "complex"}
    sweep = ok(http.post("/api/sweeps", json=asked | {"seeds": 2}, headers=ada))
    own = ok(http.post("/api/runs", json=asked))
    assert (sweep["created_by"], own["created_by"]) == ("ada", getpass.getuser())
    trials = listed(http, "/api/runs", "trial", dataset=dataset, created_by="ada")
    assert trials == [(1,), (2,)]
    assert listed(http, "/api/sweeps", "id", created_by="ada") == [(sweep["id"],)]
    assert (dataset,) in listed(http, "/api/datasets", "name", created_by="grace")
    changes, fact = f"/api/datasets/{dataset}/changes", {"head": "e0", "relation": "next"}
    new = {"add": [fact | {"tail": "e9"}]}
    ok(http.post(f"/api/datasets/{dataset}/facts", json=new, headers=ada))
    assert listed(http, changes, "tail", created_by="ada") == [("e9",)]
    for path in ("/api/sweeps", "/api/datasets", changes):
        assert not listed(http, path, "id", created_by="nobody")
    ok(http.post(f"/api/sweeps/{sweep['id']}/cancel"))
    lines = listed(http, "/api/activity", "action", sweep=sweep["id"])
    assert lines == [("sweep.created",), ("sweep.cancelled",)]
