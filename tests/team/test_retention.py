from tests.support.graphs import QUESTION
from tests.support.service import ok, refusal


def free(http, name, **rule):
    freed = ok(http.post("/api/storage/free", json={"dataset": name, **rule}))
    kept = {run["run_id"]: run["kept_because"] for run in freed["kept"]}
    return sorted(run["run_id"] for run in freed["runs"]), kept, freed["size"]


def stored_bytes(http, name):
    datasets = ok(http.get("/api/storage"))["datasets"]
    return next(each["total"] for each in datasets if each["dataset"] == name)


def test_a_dry_run_tells_what_is_then_freed_and_the_metrics_stay(http, name, stored):
    poor, good, newer = stored("poor", 1), stored("good", 1), stored("poor", 2)
    before, record = stored_bytes(http, name), ok(http.get(f"/api/runs/{poor}"))
    ok(http.get("/predict", params=QUESTION | {"run": poor}))
    refusal(http.post("/api/storage/free", json={"dataset": name}), 422)
    assert free(http, name, keep_best=1, older_than_days=1) == ([], {}, 0)
    runs, _, size = planned = free(http, name, keep_best=1, dry_run=True)
    assert (runs, stored_bytes(http, name)) == ([poor], before)
    assert free(http, name, keep_best=1) == planned
    assert stored_bytes(http, name) == before - size < before

    assert ok(http.get(f"/api/runs/{poor}"))["metrics"] == record["metrics"]
    assert ok(http.get("/api/compare", params={"run": [good, poor], "split": "valid"}))[
        "challengers"
    ]
    for answer in (
        http.get("/predict", params=QUESTION | {"run": poor}),
        http.put(f"/api/datasets/{name}/aliases/staging", json={"run": poor}),
        http.post(f"/api/runs/{poor}/extend", json={"epochs": 9}),
        http.post("/api/runs", json={"dataset": name, "start_from": poor}),
    ):
        assert "to free space" in refusal(answer, 409)
    runs, kept, _ = free(http, name, older_than_days=0)
    assert (runs, kept) == ([good], {newer: f"It answers for {name}, which has no champion."})


def test_a_run_that_has_an_alias_or_is_needed_is_kept(http, name, stored):
    long_ago, earlier, champion, base, best = (
        stored(quality, 1) for quality in ("poor", "poor", "poor", "poor", "good")
    )
    for run in (long_ago, earlier, champion):
        ok(http.put(f"/api/datasets/{name}/aliases/champion", json={"run": run}))
    waiting = ok(http.post("/api/runs", json={"dataset": name, "start_from": base}))["id"]
    runs, kept, _ = free(http, name, older_than_days=0)
    assert runs == [long_ago, best]
    assert kept == {
        earlier: "A rollback of champion would go to it.",
        champion: "It has the alias champion.",
        base: f"Run {waiting} needs it.",
    }
    ok(http.delete(f"/api/datasets/{name}/aliases/champion"))
    assert ok(http.get("/predict", params=QUESTION | {"dataset": name}))["run"] == base
