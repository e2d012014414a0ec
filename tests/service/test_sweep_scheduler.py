"""Sweeps against the store alone. The test stands in for the workers, so nothing is trained."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import update

from kgmodels import load_graph
from kgmodels_api.app import create_app
from kgmodels_api.state.services import Services
from kgmodels_api.sweeps import scheduler
from kgmodels_store.datasets import datasets
from kgmodels_store.jobs import workers
from kgmodels_store.leaderboard import standings
from kgmodels_store.runs import curves, runs, submissions
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.serving import discoveries
from kgmodels_store.settings import Settings
from kgmodels_store.storage import revision
from kgmodels_store.sweeps import sweeps, trials
from kgmodels_store.tables import Discovery, Run, Sweep
from tests.support.graphs import small_triples
from tests.support.rows import claim, identity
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
        return ok(self.http.get(path, params=params))

    def claim(self):
        scheduler.schedule(self.services)
        return claim(self.database)

    def train(self, lease, mrr, epoch=1):
        with self.database.write() as session:
            run = lease.hold(session)
            run.epoch = run.best_epoch = epoch
            point = {"loss": 1, "seconds": 1, "valid": {"mrr": mrr}, "improved": True}
            curves.record(session, run.id, [point | {"epoch": epoch}])

    def succeed(self, lease, mrr_of=lambda config: 0.5):
        with self.database.write() as session:
            revision.lock(session)
            run = lease.hold(session)
            sides = dict.fromkeys(("both", "head", "tail"), FIGURES | {"mrr": mrr_of(run.config)})
            run.metrics = {key: {"filtered": sides, "raw": sides} for key in ("valid", "test")}
            standings.enter(session, run, None)
            RunLease.end_attempt(session, run, "succeeded")

    def trained(self, seconds=1, path="/api/runs", **asked):
        """A single run's id. `seconds` is what the worker's clock reads at its end."""
        body = {"dataset": "ring", "model": "complex", **asked} if path == "/api/runs" else asked
        ok(self.http.post(path, json=body))
        lease = self.claim()
        with self.database.write() as session:
            lease.hold(session).training_seconds = seconds
        self.succeed(lease)
        return lease.id

    def prune(self, lease, mrr, epoch):
        self.train(lease, mrr, epoch)
        with self.database.write() as session:
            run = lease.hold(session)
            run.pruned = True
            RunLease.end_attempt(session, run, "cancelled")

    def config(self, lease):
        return self.get(f"/api/runs/{lease.id}")["config"]

    def work_off(self, mrr_of=lambda config: 0.5):
        while lease := self.claim():
            self.succeed(lease, mrr_of)


@pytest.fixture
def bench(database, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler, "ROUND_SECONDS", 3600)  # Each test takes the rounds itself.
    url = database.engine.url.set(drivername=database.engine.name)
    settings = Settings(home=tmp_path, database_url=url.render_as_string(hide_password=False))
    datasets.create(database, "ring", load_graph(**small_triples()))
    with TestClient(create_app(settings), base_url="http://localhost") as http:
        services = Services(settings)
        yield Bench(http, services)
        services.close()


def test_racing_processes_and_crashing_workers_make_exactly_the_trials_asked_for(bench):
    path = bench.start(trials=16)

    def work(_):
        while lease := bench.claim():
            if lease.attempt == 1 and lease.id % 3 == 0:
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
    taken = [bench.get(f"/api/runs/{bench.claim().id}") for _ in range(9)]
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
    assert (run["id"], run["status"], run["trial"]) == (held[3].id, "cancelled", 4)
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
    for held in ("/api/runs/1", f"{path}?with_runs=true", "/api/datasets/ring?with_runs=true"):
        assert "Cancel" in refusal(bench.http.delete(held), 409)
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
    with bench.database.write() as session:
        workers.report(session, identity(), 3600)
        discoveries.submit(session, Discovery(run_id=1, n=5, candidates="all"), 9)
    lease = claim(bench.database, 3600)
    (worker,) = bench.get("/api/workers")["items"]
    assert (worker["run_id"], worker["discovery_id"]) == (None, lease.id)
    single = ok(bench.http.post("/api/runs", json={"dataset": "ring", "config": {"dim": 4}}))
    assert "1 busy" in single["waiting_for"]


def test_tpe_follows_finished_trials_however_high_the_curves_of_pruned_ones(bench):
    path = bench.start(config={"epochs": 30}, space={"dropout": {"low": 0, "high": 0.8}}, trials=24)
    while lease := bench.claim():
        if (dropout := bench.config(lease)["dropout"]) < 0.4:
            bench.succeed(lease, lambda config: 0.3 - config["dropout"] / 10)
        else:
            bench.prune(lease, 0.3 + dropout / 10, epoch=5)  # On a lucky sample of the triples.
    chosen = bench.get(f"{path}/trials")["items"][14:]
    assert sum(trial["pruned"] for trial in chosen) <= 2


def test_importance_sets_a_pruned_trial_beside_finished_ones_by_where_it_was_heading(bench):
    space = {"dim": [4, 8, 12, 16]}
    models = ["complex", "distmult"]
    path = bench.start(model=models, config={"epochs": 30}, space=space, sampler="grid")
    for final in (0.5, 0.4):
        for lag in (0, 0.001, 0.002, 0.003):
            lease = bench.claim()
            if lag > 0.001:
                bench.prune(lease, (final - lag) / 5, epoch=5)
            else:
                bench.train(lease, (final - lag) / 5, epoch=5)
                bench.succeed(lease, lambda _, mrr=final - lag: mrr)
    shares = {each["setting"]: each["share"] for each in bench.get(f"{path}/importance")["items"]}
    assert shares == pytest.approx({"model": 1, "dim": 0}, abs=0.001)


def test_deleting_a_seed_changes_no_mean_and_no_order(bench):
    path = bench.start(sampler="grid", space={"dim": [4, 8]}, seeds=3)
    mrrs = {4: [0.9, 0.4, 0.2], 8: [0.1, 0.6, 0.65]}
    bench.work_off(lambda config: mrrs[config["dim"]][config["seed"]])
    best, second = bench.get(f"{path}/configurations")["items"]
    assert (best["params"], best["runs"]) == ({"dim": 4}, [1, 2, 3])
    for luckiest_and_unluckiest in (1, 4):
        ok(bench.http.delete(f"/api/runs/{luckiest_and_unluckiest}"))
    sweep = bench.get(path)
    assert sweep["best"] == best | {"runs": [2, 3], "deleted_runs": 1}
    assert (sweep["progress"], sweep["counts"]["succeeded"]) == (1, 4)
    assert [trial["id"] for trial in bench.get(f"{path}/trials")["items"]] == [2, 3, 5, 6]
    for run_id in (2, 3):
        ok(bench.http.delete(f"/api/runs/{run_id}"))
    assert bench.get(path)["best"] == second | {"runs": [6, 5], "deleted_runs": 1}


@pytest.mark.parametrize("is_remembered", [True, False], ids=["now", "before the upgrade"])
def test_deleted_trials_are_made_again_once_when_their_sweep_is_resumed(bench, is_remembered):
    path = bench.start(sampler="grid", space={"dim": [4, 8, 12]}, seeds=2)
    for _ in range(4):
        bench.succeed(bench.claim())
    ok(bench.http.post(f"{path}/cancel"))
    for run_id in (1, 2, 4, 6):
        ok(bench.http.delete(f"/api/runs/{run_id}"))
    if not is_remembered:
        with bench.database.write() as session:
            session.execute(update(Sweep).values(deleted_trials={}))
    ok(bench.http.post(f"{path}/resume"))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: bench.work_off(), range(3)))
    bench.work_off()
    made = bench.get(f"{path}/trials")["items"]
    assert [(t["params"]["dim"], t["seed"], t["status"]) for t in made] == [
        (dim, seed, "succeeded") for dim in (4, 8, 12) for seed in (0, 1)
    ]
    sweep = bench.get(path)
    assert (sweep["status"], sweep["best"]["deleted_runs"]) == ("succeeded", 0)


def test_no_run_can_be_deleted_from_under_a_sweep_that_will_build_on_it(bench):
    earlier = bench.start(seeds=1)
    bench.work_off()
    trial, first, second = 1, bench.trained(), bench.trained()
    plan = {"model": "ensemble", "sampler": "grid"}
    for route in ("/api/sweeps", "/api/sweeps/preview"):
        body = {"dataset": "ring", **plan, "space": {"members": [[first, second], [first, 99]]}}
        assert "run 99" in refusal(bench.http.post(route, json=body), 422)

    path = bench.start(**plan, space={"members": [[first, second], [first, trial]]})
    for held in ("/api/runs/1", f"{earlier}?with_runs=true", "/api/datasets/ring?with_runs=true"):
        assert "Cancel" in refusal(bench.http.delete(held), 409)
    ok(bench.http.post(f"{path}/cancel"))
    ok(bench.http.delete(earlier, params={"with_runs": True}))
    assert f"needs run {trial}" in refusal(bench.http.post(f"{path}/resume"), 422)
    assert bench.get(path)["status"] == "cancelled"

    path = bench.start(model="evidence", config={"base_run": second}, trials=2)
    bench.succeed(claim(bench.database))
    assert "Sweep 3 needs" in refusal(bench.http.delete(f"/api/runs/{second}"), 409)
    bench.work_off()
    assert bench.get(path)["counts"]["succeeded"] == 2
    ok(bench.http.delete(f"/api/runs/{second}"))


@pytest.mark.parametrize("stopped", ["cancelled", "failed"])
def test_the_time_budget_stands_still_while_a_sweep_is_stopped(bench, stopped):
    def let_pass(seconds):
        with bench.database.write() as session:
            session.execute(update(Run).values(started_at=Run.started_at - seconds))
            session.execute(update(Sweep).values(resumed_at=Sweep.resumed_at - seconds))

    path = bench.start(seconds=1000, sampler="random")
    for share in (0.3, 0.6, 0.9):
        bench.succeed(bench.claim())
        let_pass(300)
        if stopped == "cancelled":
            ok(bench.http.post(f"{path}/cancel"))
        else:
            with bench.database.write() as session:
                sweeps.fail(session, 1, "Its model is not installed.")
        let_pass(5000)
        assert ok(bench.http.post(f"{path}/resume"))["progress"] == pytest.approx(share, abs=0.03)
    let_pass(100)
    bench.work_off()
    sweep = bench.get(path)
    assert (sweep["status"], sweep["trials"]) == ("succeeded", 3)


def test_training_time_counts_each_run_that_went_into_a_model_once_even_if_deleted(bench):
    base, other = bench.trained(100), bench.trained(20)
    longer = bench.trained(150, f"/api/runs/{base}/extend", epochs=999)
    reranked = bench.trained(7, model="evidence", config={"base_run": base})
    pair = bench.trained(1, model="ensemble", config={"members": [base, other]})
    ok(bench.http.delete(f"/api/runs/{base}"))
    every = bench.trained(2, model="ensemble", config={"members": [longer, reranked, other]})
    ok(bench.http.delete(f"/api/runs/{other}"))

    expected = {reranked: 107, pair: 121, longer: 150, every: 179}
    shown = [bench.get(f"/api/runs/{run_id}") for run_id in expected]
    assert {run["id"]: run["training_seconds"] for run in shown} == expected
    assert [run["inherited_seconds"] for run in shown] == [100, 120, 0, 177]
    for grouped in (False, True):
        view = {"dataset": "ring", "sort": "training_seconds", "group_seeds": grouped}
        board = bench.get("/api/leaderboard", **view)["items"]
        assert [(line["id"], line["training_seconds"]) for line in board] == [*expected.items()]

    with bench.database.write() as session:  # The route would load the weights, to check them.
        warm = Run(dataset_id=1, model="complex", recipe="", overrides={}, config={})
        warm.start_from = longer
        submissions.submit(session, warm, [], None, 9)
    assert bench.get(f"/api/runs/{warm.id}")["inherited_seconds"] == 150
