"""Sweeps that really train."""

from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.service import ok

GOOD, HOPELESS = [0.2, 0.25, 0.3, 0.35], [1e-7, 2e-7]
SHARED = {"dim": 16, "epochs": 24, "patience": 0}


def curve(service, run):
    epochs = service.get(f"/api/runs/{run['id']}/curve")["items"]
    return [(epoch["loss"], epoch["valid"]) for epoch in epochs]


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
