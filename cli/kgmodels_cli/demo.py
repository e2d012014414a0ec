"""`kgmodels demo`: do over HTTP what a new user would do first."""

import time
from typing import Any

import httpx

from kgmodels.graph import SPLITS
from kgmodels.sample import SAMPLE_FOLDER

DATASET = "countries"
QUESTION = {"head": "France", "relation": "continent", "k": "3"}


def show_around(url: str, token: str | None) -> None:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
        if http.get(f"/api/datasets/{DATASET}").status_code == 404:
            files = {
                part: (f"{part}.tsv", (SAMPLE_FOLDER / f"{part}.tsv").read_bytes())
                for part in (*SPLITS, "entities")
            }
            _json(http.post("/api/datasets", data={"name": DATASET}, files=files))
        usable = {"dataset": DATASET, "status": ["queued", "running", "succeeded"]}
        earlier = _json(http.get("/api/runs", params=usable))["items"]
        run = earlier[-1] if earlier else _json(http.post("/api/runs", json={"dataset": DATASET}))
        if run["status"] != "succeeded":
            print(f"Training {run['model']} on a graph of countries and cities...", flush=True)
        while run["status"] in ("queued", "running"):
            time.sleep(0.2)
            run = _json(http.get(f"/api/runs/{run['id']}"))
        if run["status"] != "succeeded":
            print(f"Run {run['id']} is {run['status']}. {run['error'] or ''}", flush=True)
            return
        answer = http.get("/predict", params=QUESTION | {"dataset": DATASET})

    figures = run["metrics"]["test"]["filtered"]["both"]
    print(f"Filtered test MRR {figures['mrr']:.3f}, Hits@10 {figures['hits_at_10']:.3f}.\n")
    print(f"The continent of France is a fact that was held out:\n  curl '{answer.url}'")
    for prediction in _json(answer)["predictions"]:
        print(f"  {prediction['score']:8.2f}  {prediction['label']}")
    print(f"\nThe leaderboard is at {url}. Ctrl-C stops the service.", flush=True)


def _json(response: httpx.Response) -> Any:
    return response.raise_for_status().json()
