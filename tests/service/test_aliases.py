"""An alias does whatever a run's id does, and moves without failing a request."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import httpx
import pytest
from sqlalchemy import select, update

from kgmodels_store.tables import Artifact
from tests.support.graphs import QUESTION, small_files
from tests.support.processes import until
from tests.support.service import ok, refusal


def point(service, alias, run, dataset="named"):
    return ok(service.http.put(f"/api/datasets/{dataset}/aliases/{alias}", json={"run": run}))


def submit(service, **body):
    return service.http.post("/api/runs", json={"dataset": "named", **body})


@pytest.fixture(scope="module")
def runs(service):
    """Two succeeded runs: `first` and `second`."""
    service.upload("named", **small_files())
    ids = train(service, "named", 2)
    point(service, "first", ids[0])
    point(service, "second", ids[1])
    return ids


def train(service, dataset, count):
    config = {"dim": 4, "epochs": 1, "confidence": False}
    asked = {"dataset": dataset, "model": "complex", "config": config}
    sweep = ok(service.http.post("/api/sweeps", json=asked | {"seeds": count}))
    ids = [run["id"] for run in service.get("/api/runs", sweep=sweep["id"])["items"]][::-1]
    until(lambda: service.get(f"/api/sweeps/{sweep['id']}")["status"] == "succeeded")
    return ids


def test_every_route_of_a_run_takes_an_alias(service, runs):
    paths = service.get("/openapi.json")["paths"]
    reading = [path for path in paths if path.startswith("/api/runs/{id}") and "get" in paths[path]]
    assert len(reading) >= 8
    for path in reading:
        by_id, *by_alias = (
            service.http.get(path.format(id=reference, split="test"))
            for reference in (runs[0], "first", "named:first", "named@1:first")
        )
        assert by_id.is_success or path.endswith("/rules"), path  # ComplEx has none.
        assert [answer.content for answer in by_alias] == [by_id.content] * 3, path
    assert ok(service.http.patch("/api/runs/first", json={"notes": "kept"}))["id"] == runs[0]
    assert "has succeeded" in refusal(service.http.post("/api/runs/first/resume"), 409)
    compared = service.get("/api/compare", run=["second", "named:first"])["runs"]
    assert [run["id"] for run in compared] == runs[::-1]
    assert "twice" in refusal(service.http.get(f"/api/compare?run=first&run={runs[0]}"), 422)
    assert service.get("/predict", run="named:second", **QUESTION)["run"] == runs[1]
    assert "'absent'" in refusal(service.http.get("/api/runs/absent"), 404)


def test_submissions_store_the_run_that_an_alias_named_at_the_time(service, runs):
    first, second = runs
    point(service, "moving", "first")
    waiting = {"device": "cuda"}
    made = [
        ok(submit(service, model="ensemble", config={"members": ["moving", second]}, **waiting)),
        ok(submit(service, model="evidence", config={"base_run": "named:moving"}, **waiting)),
        ok(submit(service, start_from="moving", **waiting)),
    ]
    asked = {"dataset": "named", "model": "ensemble", "space": {"members": [["second", "moving"]]}}
    preview = ok(service.http.post("/api/sweeps/preview", json=asked))
    assert preview["spaces"] == {"ensemble": {"members": [[second, first]]}}
    point(service, "moving", "second")
    ensemble, evidence, warm = (
        ok(service.http.post(f"/api/runs/{run['id']}/cancel")) for run in made
    )
    assert ensemble["config"]["members"] == ensemble["overrides"]["members"] == runs
    assert evidence["config"]["base_run"] == warm["start_from"] == first
    assert "'absent'" in refusal(submit(service, config={"base_run": "absent"}), 404)
    form = {"dataset": "named", "config": '{"base_run": "second"}'}
    assert service.get("/api/models/evidence/recipes/default", **form)["base_run"] == second


def test_an_alias_of_two_datasets_must_say_which_and_blocks_deletion(service, runs):
    service.upload("twin", **small_files("t"))
    (twin,) = train(service, "twin", 1)
    point(service, "both", runs[0])
    for _ in ("try", "retry"):
        point(service, "both", twin, "twin")
    answer = service.http.get("/api/runs/both")
    assert (answer.status_code, answer.json()["choices"]) == (409, ["named:both", "twin:both"])
    assert service.run("twin:both")["id"] == twin
    assert [a["run_id"] for a in service.get("/api/datasets/twin/aliases")["items"]] == [twin]
    assert service.get("/api/datasets/twin/aliases/both/history")["total"] == 1

    sweep = service.run(twin)["sweep_id"]
    assert "'both'" in refusal(service.http.delete("/api/runs/twin:both"), 409)
    for path in (f"/api/sweeps/{sweep}", "/api/datasets/twin"):
        assert "'both'" in refusal(service.http.delete(path, params={"with_runs": True}), 409)
    ok(service.http.delete("/api/datasets/twin/aliases/both"))
    assert service.run("both")["id"] == runs[0]


def test_a_damaged_model_never_gets_an_alias(service, runs):
    (damaged,) = train(service, "named", 1)
    with service.database.write() as session:
        stored = session.scalar(select(Artifact.id).filter_by(run_id=damaged, name="model"))
        session.execute(update(Artifact).filter_by(id=stored).values(sha256="0"))
    switch = service.http.put("/api/datasets/named/aliases/first", json={"run": damaged})
    assert "checksum" in refusal(switch, 500)
    assert service.run("first")["id"] == runs[0]
    ok(service.http.delete(f"/api/runs/{damaged}"))


def test_no_prediction_fails_while_the_champion_moves_and_its_old_runs_are_deleted(service, runs):
    champions = train(service, "named", 8)
    point(service, "champion", champions[0])
    done, answered = threading.Event(), []

    def ask(**choice):
        with httpx.Client(base_url=service.url, timeout=120, trust_env=False) as http:
            mine = []
            while not done.is_set():
                mine.append(ok(http.get("/predict", params=QUESTION | choice))["run"])
                answered.append(mine[-1])
            return mine

    choices = [{"dataset": "named"}, {"run": "champion"}, {"run": "named:champion"}] * 2
    with ThreadPoolExecutor(len(choices)) as pool:
        askers = [pool.submit(ask, **choice) for choice in choices]
        try:
            for old, new in pairwise(champions):
                until(lambda old=old: old in answered or any(asker.done() for asker in askers))
                point(service, "champion", new)
                ok(service.http.delete(f"/api/runs/{old}"))
                assert service.get("/predict", dataset="named", **QUESTION)["run"] == new
        finally:
            done.set()
        for asker in askers:
            assert asker.result() == sorted(asker.result())
    history = service.get("/api/datasets/named/aliases/champion/history")["items"]
    assert [move["run_id"] for move in history] == champions[::-1]
