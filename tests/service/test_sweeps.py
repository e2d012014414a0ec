"""Sweeps that really train, and the refits that follow runs and sweeps."""

import pytest

from tests.support.faults import cancel_when
from tests.support.graphs import QUESTION, small_files
from tests.support.processes import until
from tests.support.service import ok, refusal

GOOD, HOPELESS = [0.2, 0.25, 0.3, 0.35], [1e-7, 2e-7]
SHARED = {"dim": 16, "epochs": 24, "patience": 0, "confidence": False}


def curve(service, run):
    epochs = service.get(f"/api/runs/{run['id']}/curve")["items"]
    return [(epoch["loss"], epoch["valid"]) for epoch in epochs]


@pytest.mark.usual_deployment("postgres")
def test_a_sweep_prunes_and_outlasts_a_power_cut_with_the_results_of_plain_runs(service):
    service.upload("swept", **small_files("s"))
    space = {"learning_rate": GOOD + HOPELESS}
    asked = {"model": "complex", "config": SHARED, "space": space, "sampler": "grid"}
    sweep = ok(service.http.post("/api/sweeps", json={"dataset": "swept", **asked}))
    path = f"/api/sweeps/{sweep['id']}"
    until(lambda: service.get(path)["counts"]["succeeded"], pause=0.01)
    service.server.kill_all()
    service.start()
    until(lambda: service.get(path)["status"] != "running")

    sweep, trials = service.get(path), service.get(f"{path}/trials")["items"]
    assert sweep["status"] == "succeeded"
    assert [trial["params"]["learning_rate"] for trial in trials] == GOOD + HOPELESS
    assert sweep["epochs"] == sum(trial["epoch"] for trial in trials) < 6 * 24
    for trial in trials[len(GOOD) :]:
        assert (trial["status"], trial["pruned"]) == ("cancelled", True)
        assert trial["epoch"] <= 12
        assert service.log(trial["id"])[-1] == "The run was pruned."
    board = service.get("/api/leaderboard", dataset="swept")
    assert board["total"] == sweep["counts"]["succeeded"] == 6 - sweep["counts"]["pruned"]
    assert board["items"][0]["valid_mrr"] == sweep["best"]["valid_mrr"]

    # The fourth trial came after others in its process; a plain run has one to itself.
    plain = service.wait(service.submit("swept", **SHARED, **trials[3]["params"]))
    assert curve(service, trials[3]) == curve(service, plain)[: trials[3]["epoch"]] != []
    assert "Traceback" not in service.server.output


@pytest.mark.usual_deployment("sqlite")
def test_runs_answer_from_every_fact_once_finished_and_a_sweep_finishes_its_best(service):
    def predict(run):
        return service.get("/predict", run=run, **QUESTION)

    def refitted(run_id):
        until(lambda: service.run(run_id)["refit"]["status"] not in ("queued", "running"))
        run = service.run(run_id)
        assert (run["refit"]["status"], run["refit_deferred"]) == ("succeeded", False), run["refit"]
        return run

    every_split = ["train", "valid", "test"]
    service.upload("whole", train="".join(small_files().values()))
    plain = service.submit("whole", dim=8, epochs=2, confidence=True)
    cancel_when(service, plain, lambda run: run.phase == "finishing")
    assert "cancelled" in refusal(service.http.post(f"/api/runs/{plain}/refit"), 409)
    ok(service.http.post(f"/api/runs/{plain}/resume"))
    service.wait(plain)
    assert sum(line.startswith("Epoch 2:") for line in service.log(plain)) == 1
    answer = predict(plain)
    known, *new = answer["predictions"]
    assert (answer["answers_from"], known["entity"]) == (every_split, "e1")
    assert answer["unlikely"] == (max(found["confidence"] for found in new) < 0.1)

    asked = {"n": 5, "heads": ["e3", "e4"]}
    search = ok(service.http.post(f"/api/runs/{plain}/discoveries", json=asked))["id"]
    until(lambda: service.get(f"/api/discoveries/{search}")["finished_at"])
    facts = service.get(f"/api/discoveries/{search}/facts")["items"]
    assert {fact["head"] for fact in facts} <= {"e3", "e4"}
    assert 1 >= facts[0]["confidence"] >= facts[4]["confidence"] >= 0
    file = ("found.csv", service.http.get(f"/api/discoveries/{search}/download").content)
    grown = ok(service.http.post("/api/datasets/whole/versions", files={"add": file}))
    assert sum(grown["triples"].values()) == 300 + 5

    asked = {"dataset": "whole@1", "model": "complex", "config": SHARED | {"epochs": 2}, "seeds": 2}
    path = f"/api/sweeps/{ok(service.http.post('/api/sweeps', json=asked))['id']}"
    until(lambda: service.get(path)["status"] != "running")
    best, other = service.get(path)["best"]["runs"]
    refitted(best)
    assert predict(best)["answers_from"] == every_split
    trial, before = service.run(other), predict(other)
    assert (trial["refit"], trial["refit_deferred"]) == (None, True)
    assert before["answers_from"] == ["train"]

    ok(service.http.put("/api/datasets/whole/aliases/kept", json={"run": other}))
    assert refitted(other)["metrics"] == trial["metrics"]
    assert predict(other)["answers_from"] == every_split
    assert service.get(f"/api/runs/{other}/details")["answers_from"] == every_split
    undo = {"splits": "none", "confidence": False}
    ok(service.http.post("/api/runs/kept/refit", json=undo))
    refitted(other)
    assert predict(other) == before
