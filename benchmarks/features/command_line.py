"""Each command from the start of its process to its end, against a service that is warm."""

import subprocess

import polars as pl

from benchmarks.features.case import BRIEF_RUN, COMPARED, Case, Watch
from benchmarks.stocking import ready_worker
from kgmodels.graph import ROLES
from tests.support.service import KGMODELS, Service


def measure(case: Case, watch: Watch, service: Service, runs: dict[str, int]) -> None:
    def command(feature: str, *words: object) -> None:
        environment = service.environment | {"KGMODELS_URL": service.url}
        place = {"env": environment, "cwd": case.scratch, "capture_output": True, "text": True}
        done = watch.once(feature, subprocess.run, [*KGMODELS, *map(str, words)], **place)
        assert done.returncode == 0, done.stderr

    run_id, (head, relation, _) = runs["complex"], case.triples[0]
    pl.DataFrame(case.queries, ROLES).write_csv(case.scratch / "queries.csv")
    pl.DataFrame(case.triples, ROLES, orient="row").write_csv(case.scratch / "triples.csv")
    ready_worker(service)
    command("start-up", "--help")
    command("upload", "datasets", "upload", case.files, "--name", "sent")
    command("audit", "datasets", "audit", "sent")
    for name in ("complex", "evidence"):
        service.get("/predict", run=runs[name], head=head, relation=relation)
        asked = f"--head={head}", f"--relation={relation}"
        command(f"predict: {name}", "predict", *asked, "--run", runs[name])
    command("batch prediction", "predict", "--queries=queries.csv", "--run", run_id, "-o", "a.csv")
    command("batch scores", "score", "triples.csv", "--run", run_id, "-o", "scores.csv")
    command("nearest entities", "nearest", head, "--run", run_id)
    command("export: model", "export", "model", run_id, "exported")
    command("export: vectors", "export", "embeddings", run_id, "vectors.parquet")
    command("leaderboard", "leaderboard", "graph")
    command("a run's page", "runs", "show", run_id)
    command("compare", "compare", *(runs[name] for name in COMPARED))
    command("discovery", "discover", run_id, "-n", 1000, f"--relation={case.commonest_relation}")
    ready_worker(service)
    settings = (f"{key}={value}" for key, value in BRIEF_RUN.items())
    command("a run of one epoch", "train", "sent", "--model=complex", *settings)
