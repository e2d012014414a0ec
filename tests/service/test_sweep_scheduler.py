"""Sweeps against the store alone. The test stands in for the workers, so nothing is trained."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from kgmodels import load_graph
from kgmodels_api import sweep_scheduler
from kgmodels_api.app import create_app
from kgmodels_api.services import Services
from kgmodels_store import curves, datasets, discoveries, leases, runs, trials, workers
from kgmodels_store.settings import Settings
from kgmodels_store.tables import Discovery
from tests.support.graphs import small_triples
from tests.support.service import ok, refusal

FIGURES = dict.fromkeys(("mr", "hits_at_1", "hits_at_3", "hits_at_10"), 1.0)


class Bench:
    def __init__(self, http, services):
        self.http, self.services, self.database = http, services, services.database

    def ask(self, headers=None, **plan):
        body = {"dataset": "ring", "model": "complex", **plan}
        return self.http.post("/api/sweeps", json=body, headers=headers)

    def start(self, **plan):
        return f"/api/sweeps/{ok(self.ask(**plan))['id']}"

    def get(self, path, **params):
        return ok(self.http.get(path, params={"limit": 1000, **params}))

    def claim(self):
        sweep_scheduler.schedule(self.services)
        return leases.claim(self.database, "one", has_gpu=False, seconds=3600)

    def train(self, lease, mrr, epoch=1):
        with self.database.write() as session:
            run = lease.hold(session)
            run.epoch = run.best_epoch = epoch
            point = {"loss": 1, "seconds": 1, "valid": {"mrr": mrr}, "improved": True}
            curves.record(session, run.id, [point | {"epoch": epoch}])

    def succeed(self, lease, mrr_of=lambda config: 0.5):
        with self.database.write() as session:
            run = lease.hold(session)
            sides = dict.fromkeys(("both", "head", "tail"), FIGURES | {"mrr": mrr_of(run.config)})
            run.metrics = {key: {"filtered": sides, "raw": sides} for key in ("valid", "test")}
            leases.end_attempt(session, run, "succeeded")

    def work_off(self, mrr_of=lambda config: 0.5):
        while lease := self.claim():
            self.succeed(lease, mrr_of)


@pytest.fixture
def bench(database, tmp_path, monkeypatch):
    monkeypatch.setattr(
        sweep_scheduler, "ROUND_SECONDS", 3600
    )  # Each test takes the rounds itself.
    url = database.engine.url.set(drivername=database.engine.name)
    settings = Settings(home=tmp_path, database_url=url.render_as_string(hide_password=False))
    datasets.create(database, "ring", load_graph(**small_triples()))
    with TestClient(create_app(settings), base_url="http://localhost") as http:
        services = Services(settings)
        yield Bench(http, services)
        services.broker.close()
        services.database.close()


def test_racing_processes_and_crashing_workers_make_exactly_the_trials_asked_for(bench):
    path = bench.start(trials=16)

    def work(_):
        while lease := bench.claim():
            if lease.attempt == 1 and lease.run_id % 3 == 0:
                lease.fail("killed", "by the test")
            else:
                bench.succeed(lease, lambda config: config["dropout"])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    bench.work_off()
    sweep, made = bench.get(path), bench.get(f"{path}/trials")["items"]
    assert (sweep["status"], sweep["counts"]["succeeded"], sweep["progress"]) == (
        "succeeded",
        16,
        1,
    )
    assert [trial["number"] for trial in made] == list(range(1, 17))
    assert bench.get("/api/runs")["total"] == len({str(trial["params"]) for trial in made}) == 16
    assert sweep["best"]["params"] == max(made, key=lambda trial: trial["valid_mrr"])["params"]
    recipe = bench.get("/api/models/complex/recipes/default", dataset="ring")
    assert bench.get(f"/api/runs/{made[0]['id']}")["config"] == recipe


def test_a_grid_is_tried_once_per_seed_and_judged_by_its_means(bench):
    space = {"dim": [4, 8], "norm": [1, 2]}
    path = bench.start(model=["transe", "distmult"], sampler="grid", space=space, seeds=[3, 2**53])
    bench.work_off(lambda c: c["dim"] / 100 + c.get("norm", 0) / 10 + (c["seed"] == 3) / 2)
    found = bench.get(f"{path}/configurations")["items"]
    assert [(each["model"], *each["params"].values()) for each in found] == [
        *[("transe", dim, norm) for norm in (2, 1) for dim in (8, 4)],
        *[("distmult", dim) for dim in (8, 4)],
    ]
    sweep = bench.get(path)
    assert (sweep["trials"], sweep["counts"]["succeeded"], sweep["best"]) == (12, 12, found[0])
    assert found[0]["valid_mrr"] == found[0]["test"]["mrr"] == pytest.approx(0.53)
    assert found[0]["valid_mrr_deviation"] == pytest.approx(0.5 / 2**0.5)
    assert [trial["seed"] for trial in bench.get(f"{path}/trials")["items"]] == [3, 2**53] * 6


def test_a_single_run_goes_before_the_trials_and_sweeps_take_turns(bench):
    bench.start(trials=50, sampler="random")
    bench.start(trials=50, sampler="random")
    bench.claim()
    single = ok(bench.http.post("/api/runs", json={"dataset": "ring"}))
    taken = [bench.get(f"/api/runs/{bench.claim().run_id}") for _ in range(9)]
    assert taken[0]["id"] == single["id"]
    assert sorted(run["sweep_id"] for run in taken[1:]) == [1] * 4 + [2] * 4


def test_a_time_budget_finishes_what_has_begun_and_withdraws_the_rest(bench):
    path = bench.start(seconds=1e-3, seeds=2)
    first = bench.claim()
    with bench.database.write() as session:
        first.hold(session).started_at -= 1
    bench.succeed(first)
    bench.work_off()
    sweep = bench.get(path)
    assert (sweep["status"], sweep["trials"], sweep["counts"]["succeeded"]) == ("succeeded", 2, 2)

    path = bench.start(seconds=1000)
    first = bench.claim()
    assert bench.get(path)["counts"]["queued"] > 0
    with bench.database.write() as session:
        first.hold(session).started_at -= 1000
    assert (bench.claim(), bench.get(path)["status"]) == (None, "running")
    bench.succeed(first)
    bench.work_off()
    assert (bench.get(path)["status"], bench.get("/api/runs")["total"]) == ("succeeded", 3)


def test_only_a_trial_behind_its_own_models_others_is_pruned_and_it_can_be_resumed(bench):
    space = {"learning_rate": [0.1, 0.2, 0.3, 0.4, 0.5]}
    path = bench.start(model=["complex", "distmult"], sampler="grid", space=space)
    verdicts, held = [], [bench.claim() for _ in range(6)]
    for lease, mrr in zip(held, (0.4, 0.1, 0.5, 0.2, 0.6, 0.01), strict=True):
        bench.train(lease, mrr)
        verdicts.append(trials.prune_if_lagging(lease, epoch=1, kept=0.5))
    assert verdicts == [False, False, False, True, False, False]
    (run,) = bench.get("/api/runs", pruned=True)["items"]
    assert (run["id"], run["status"], run["trial"]) == (held[3].run_id, "cancelled", 4)
    counts = bench.get(path)["counts"]
    assert (counts["pruned"], counts["cancelled"]) == (1, 0)
    assert bench.get(f"{path}/trials")["items"][3]["valid_mrr"] == 0.2
    assert not ok(bench.http.post(f"/api/runs/{run['id']}/resume"))["pruned"]
    with bench.database.read() as session:
        assert not runs.get(session, run["id"]).prunable


def test_a_cancelled_sweep_makes_nothing_more_until_it_is_resumed(bench):
    path = bench.start(trials=5, tags=["mine"])
    bench.succeed(bench.claim())
    running = bench.claim()
    for held in ("/api/runs/1", path, "/api/datasets/ring"):
        assert "Cancel" in refusal(bench.http.delete(held, params={"with_runs": True}), 409)
    assert ok(bench.http.post(f"{path}/cancel"))["status"] == "cancelled"
    assert running.should_stop()
    running.release()
    assert bench.claim() is None
    assert bench.get(path)["counts"]["cancelled"] == bench.get("/api/runs")["total"] - 1 == 2

    ok(bench.http.post(f"{path}/resume"))
    bench.work_off()
    assert (
        bench.get(path)["counts"]["succeeded"] == bench.get("/api/runs", tag="mine")["total"] == 5
    )
    refusal(bench.http.post(f"{path}/cancel"), 409)
    ok(bench.http.delete(path))
    assert [run["sweep_id"] for run in bench.get("/api/runs")["items"]] == [None] * 5


def test_a_sweep_whose_trials_all_fail_says_why_and_goes_with_them(bench):
    path = bench.start(seeds=2)
    while lease := bench.claim():
        lease.fail("diverged", "Lower learning_rate.")
    sweep = bench.get(path)
    assert (sweep["status"], sweep["best"]) == ("failed", None)
    assert sweep["error"] == "No trial succeeded. Trial 1: Lower learning_rate."
    ok(bench.http.delete(path, params={"with_runs": True}))
    assert bench.get("/api/runs")["total"] == bench.get("/api/sweeps")["total"] == 0


def test_a_retry_makes_no_second_sweep_and_a_refusal_makes_none(bench):
    key = {"Idempotency-Key": "once"}
    assert ok(bench.ask(key, trials=3))["id"] == ok(bench.ask(key, trials=3))["id"]
    assert "sweep 1" in refusal(bench.ask(key, trials=4), 409)
    assert "'dropout'" in refusal(bench.ask(space={"dropuot": [0.1]}), 422)
    assert "seeds" in refusal(bench.ask(space={"seed": [1, 2]}), 422)
    assert "run 99" in refusal(bench.ask(model="evidence", config={"base_run": 99}), 422)
    assert bench.get("/api/sweeps")["total"] == bench.get("/api/runs")["total"] == 1


def test_a_worker_with_a_discovery_is_not_idle(bench):
    bench.start(seeds=1)
    bench.work_off()
    me = {"name": "one", "host": "h", "pid": 1, "device": "cpu", "memory_bytes": 2**34}
    with bench.database.write() as session:
        workers.report(session, workers.Identity(**me, gpu_memory_bytes=None), 3600)
        discoveries.submit(session, Discovery(run_id=1, n=5, candidates="all"), 9)
    lease = discoveries.claim(bench.database, "one", 3600)
    (worker,) = bench.get("/api/workers")["items"]
    assert (worker["run_id"], worker["discovery_id"]) == (None, lease.id)
    single = ok(bench.http.post("/api/runs", json={"dataset": "ring", "config": {"dim": 4}}))
    assert "1 busy" in single["waiting_for"]
