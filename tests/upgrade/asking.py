"""What is asked of a release when it is recorded, and of every later version that opens it."""

from tests.support.service import ok

QUESTIONS = [
    {"head": "France", "relation": "borders"},
    {"relation": "capital", "tail": "Lima"},
    {"head": "France", "relation": "currency", "novel": True},
]
K = 5
RING = {"head": "e0", "relation": "next"}


def stored_records(service):
    """Everything that the API shows of what is stored, by path."""
    runs = service.get("/api/runs", limit=1000)["items"]
    paths = [f"/api/datasets/{each['id']}" for each in service.get("/api/datasets")["items"]]
    paths += [f"/api/runs/{run['id']}{part}" for run in runs for part in ("", "/curve", "/log")]
    paths += [f"/api/runs/{run['id']}/details" for run in runs if run["status"] == "succeeded"]
    paths += ["/api/runs/1/results/test", "/api/discoveries/1", "/api/discoveries/1/facts"]
    paths += [f"/api/sweeps/{number}{part}" for number in (1, 2) for part in ("", "/trials")]
    paths += ["/api/leaderboard?dataset=countries@1", "/api/datasets/countries/aliases/staging"]
    return {path: ok(service.http.get(path)) for path in paths}


def answers(service, run_id):
    return [
        service.get("/predict", run=run_id, k=K, **question)["predictions"]
        for question in QUESTIONS
    ]


def answering_runs(service):
    """The run that each dataset, by name and by version, answers from when none is named."""
    found = {}
    for dataset in service.get("/api/datasets")["items"]:
        question = QUESTIONS[0] if dataset["name"] == "countries" else RING
        for reference in (dataset["name"], f"{dataset['name']}@{dataset['version']}"):
            response = service.http.get("/predict", params={"dataset": reference, **question})
            found[reference] = response.json().get("run")
    return found


def go_on(service, run_id):
    """Resume a cancelled run, or extend a succeeded one. Returns the id of what then trains."""
    run = service.run(run_id)
    if run["status"] == "cancelled":
        return ok(service.http.post(f"/api/runs/{run_id}/resume"))["id"]
    more = {"epochs": run["epoch"] + 1}
    return ok(service.http.post(f"/api/runs/{run_id}/extend", json=more))["id"]


def outcome(service, run_id):
    run = service.wait(run_id)
    losses = [epoch["loss"] for epoch in service.get(f"/api/runs/{run_id}/curve")["items"]]
    return {"losses": losses, "mrr": run["metrics"]["test"]["filtered"]["both"]["mrr"]}
