"""The HTTP API, through httpx. A single prediction goes through the lighter client of `load`."""

import re

from benchmarks.features.case import BRIEF_RUN, COMPARED, SINGLE_QUERIES, Case, Watch
from benchmarks.load import drive
from benchmarks.stocking import predict_paths, ready_worker
from kgmodels.graph import ROLES
from tests.support.processes import until
from tests.support.service import Service, ok


def measure(case: Case, watch: Watch, service: Service, runs: dict[str, int]) -> None:
    restarting(case, watch, service, runs)
    training(case, watch, service)
    answering(case, watch, service, runs)


def restarting(case: Case, watch: Watch, service: Service, runs: dict[str, int]) -> None:
    service.stop()
    watch.once("start-up", service.start)
    for name in ("complex", "evidence"):
        query = case.queries[0] | {"run": runs[name]}
        watch.once(f"first prediction: {name}", service.get, "/predict", **query)


def training(case: Case, watch: Watch, service: Service) -> None:
    def submit_until(reached: str, **config: object) -> int:
        run_id = service.submit("uploaded", "complex", **BRIEF_RUN | {"confidence": True} | config)
        until(lambda: service.run(run_id)[reached])
        return run_id

    def cancel(run_id: int) -> None:
        ok(service.http.post(f"/api/runs/{run_id}/cancel"))
        until(lambda: service.run(run_id)["status"] == "cancelled")

    ready_worker(service)
    watch.once("upload", service.upload, "uploaded", case.files)
    watch.warm("audit", service.get, "/api/datasets/uploaded")
    endless = watch.once(
        "submission to first epoch", submit_until, "epoch", epochs=10**6, patience=0
    )
    watch.once("cancel, state saved", cancel, endless)
    saves = re.findall(r"Saved the state in (\S+) s", "".join(service.log(endless)))
    watch.seconds["checkpoint: save"] = float(saves[-1])
    ready_worker(service)
    watch.once("a run of one epoch", submit_until, "metrics")


def answering(case: Case, watch: Watch, service: Service, runs: dict[str, int]) -> None:
    run_id, http = runs["complex"], service.http

    def post(path: str, **body: object) -> dict:
        return ok(http.post(path, json=body))

    def download(path: str) -> None:
        http.get(f"/api/runs/{run_id}/{path}").raise_for_status()

    def discover() -> None:
        search = post(f"/api/runs/{run_id}/discoveries", relation=case.commonest_relation)["id"]
        until(lambda: service.get(f"/api/discoveries/{search}")["finished_at"])
        service.get(f"/api/discoveries/{search}/facts", limit=1000)

    ready_worker(service)
    triples = [dict(zip(ROLES, t, strict=True)) for t in case.triples]
    watch.warm("batch prediction", post, "/predict/batch", run=run_id, queries=case.queries)
    watch.warm("batch scores", post, "/predict/score", run=run_id, triples=triples)
    entity = case.graph.entities.ids[0]
    watch.warm("nearest entities", service.get, "/api/nearest", run=run_id, entity=entity)
    watch.warm("export: model", download, "model")
    watch.warm("export: vectors", download, "embeddings")
    watch.warm("leaderboard", service.get, "/api/leaderboard", dataset="graph")
    watch.warm("a run's page", service.run, run_id)
    watch.warm("compare", service.get, "/api/compare", run=[runs[name] for name in COMPARED])
    for name, each in runs.items():
        paths = predict_paths(case.queries[:SINGLE_QUERIES], each)
        watch.seconds[f"predict: {name}"] = drive(service.port, paths, 1, 60).percentile(50)
    watch.once("discovery", discover)
