"""Store what a user of the installed version would have: `python -m tests.upgrade.record FILE`.

Run it at a release, with FILE a new `.tar.xz` in `tests/upgrade/releases`. The archive holds a
SQLite data folder, a PostgreSQL dump, exported model folders, and what each of them answered.
"""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZipFile

from kgmodels_store import tokens
from tests.support.graphs import small_files
from tests.support.processes import until
from tests.support.servers import Postgres, Redis
from tests.support.service import Service, ok
from tests.upgrade import asking

# In float32, so that going on gives nearly the same numbers on any CPU.
SMALL = {"dim": 8, "epochs": 3, "precision": "float32", "confidence": True}
OWN_SETTINGS = {
    "drgat": {"text_dim": 8, "text_epochs": 2},
    "evidence": {"shortlist": 12, "path_budget": 200},
}


def train_every_model(service):
    names = [model["name"] for model in service.get("/api/models")["items"]]
    runs = {
        name: service.submit("countries", name, **SMALL, **OWN_SETTINGS.get(name, {}))
        for name in names
        if name != "ensemble"
    }
    runs["adam"] = service.submit("countries", **SMALL, optimizer="adam", sampling="shared")
    runs["paper"] = service.submit("countries", "transe", "paper", **SMALL)
    for run_id in runs.values():
        service.wait(run_id)
    members = [runs["complex"], runs["rgcn"]]
    runs["ensemble"] = service.submit("countries", "ensemble", members=members)
    runs["reranked"] = service.submit(
        "countries", "evidence", base_run=runs["distmult"], **OWN_SETTINGS["evidence"]
    )
    service.wait(runs["reranked"])
    return runs


def cancelled_run(service):
    run_id = service.submit("countries", **SMALL | {"epochs": 200, "patience": 0})
    service.wait_until(run_id, lambda run: run["epoch"] >= 2)
    ok(service.http.post(f"/api/runs/{run_id}/cancel"))
    service.wait(run_id, "cancelled")
    return run_id


def sweep_twice(service):
    """One sweep that has succeeded, and one that was cancelled part of the way."""
    body = {"dataset": "countries", "model": "complex", "config": SMALL}
    ok(service.http.post("/api/sweeps", json=body | {"trials": 3}))
    until(lambda: service.get("/api/sweeps/1")["status"] == "succeeded")
    ok(service.http.post("/api/sweeps", json=body | {"trials": 8, "seconds": 3600, "seeds": 2}))
    until(lambda: service.get("/api/sweeps/2")["counts"]["succeeded"])
    ok(service.http.post("/api/sweeps/2/cancel"))
    until(lambda: not service.get("/api/sweeps/2")["counts"]["running"])


def set_alias(service, dataset, alias, run_id):
    ok(service.http.put(f"/api/datasets/{dataset}/aliases/{alias}", json={"run": run_id}))


def add_version(service, dataset, triple):
    files = {"add": ("new.tsv", "\t".join(triple) + "\n")}
    ok(service.http.post(f"/api/datasets/{dataset}/versions", files=files))


def ring_with_champions(service, name, champions):
    """A version for each of `champions`: None with no run, else whether one is its champion."""
    service.upload(name, **small_files())
    for version, has_champion in enumerate(champions, 1):
        if version > 1:
            add_version(service, name, (f"new{version}", "next", "e0"))
        if has_champion is not None:
            worse = service.submit(name, dim=2, epochs=1)
            service.wait(service.submit(name, dim=16, epochs=20))
            set_alias(service, name, "champion" if has_champion else "Champion", worse)


def stock(service):
    service.upload("countries")
    runs = train_every_model(service)
    cancelled = cancelled_run(service)
    sweep_twice(service)
    ok(service.http.post(f"/api/runs/{runs['complex']}/discoveries", json={"n": 20}))
    until(lambda: service.get("/api/discoveries/1")["status"] == "succeeded")
    ok(service.http.patch("/api/runs/1", json={"tags": ["first"], "notes": "Ünïcode\nnotes"}))
    set_alias(service, "countries", "champion", runs["complex"])
    set_alias(service, "countries", "champion", runs["distmult"])
    set_alias(service, "countries", "staging", runs["evidence"])

    add_version(service, "countries", ("Newtown", "located_in", "France"))
    warm = {"dataset": "countries", "start_from": runs["complex"], "config": {"epochs": 2}}
    runs["warm"] = service.wait(ok(service.http.post("/api/runs", json=warm))["id"])["id"]
    ring_with_champions(service, "kept", [True, None])
    ring_with_champions(service, "replaced", [True, True])
    ring_with_champions(service, "misspelt", [False])
    with service.database.write() as session:
        token = tokens.create(session, "team", can_write=True)
    service.http.headers["Authorization"] = f"Bearer {token}"
    return {
        "runs": runs,
        "cancelled": cancelled,
        "token": token,
        "records": asking.stored_records(service),
        "answers": {name: asking.answers(service, run_id) for name, run_id in runs.items()},
        "answering_runs": asking.answering_runs(service),
    }


def outcomes_of_going_on(service, stocked, names):
    ids = [*(stocked["runs"][name] for name in names), stocked["cancelled"]]
    return {run_id: asking.outcome(service, asking.go_on(service, run_id)) for run_id in ids}


def record_sqlite(scratch, kept):
    with Service(scratch) as service:
        stocked = stock(service)
        for name, run_id in stocked["runs"].items():
            archive = ZipFile(io.BytesIO(service.http.get(f"/api/runs/{run_id}/model").content))
            archive.extractall(scratch)
            shutil.move(scratch / f"run-{run_id}", kept / "models" / name)
        service.stop()
        service.database.close()
        shutil.copytree(scratch / "home", kept / "home")
        service.start()
        extensible = [name for name in stocked["runs"] if name != "reranked"]
        stocked["outcomes"] = outcomes_of_going_on(service, stocked, extensible)
    (kept / "sqlite.json").write_text(json.dumps(stocked))


def record_postgres(scratch, kept):
    with Postgres() as postgres, Redis() as redis:
        url = postgres.new_database()
        with Service(scratch, database_url=url, broker_url=redis.new_database()) as service:
            stocked = stock(service)
            dump = [postgres.bin / "pg_dump", "--format=custom", "--compress=0", url]
            subprocess.run([*dump, "--file", kept / "postgres.dump"], check=True)
            stocked["outcomes"] = outcomes_of_going_on(service, stocked, ["complex"])
    (kept / "postgres.json").write_text(json.dumps(stocked))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        kept = Path(folder, "kept")
        (kept / "models").mkdir(parents=True)
        record_sqlite(Path(folder, "sqlite"), kept)
        record_postgres(Path(folder, "postgres"), kept)
        with tarfile.open(sys.argv[1], "x:xz", preset=9) as archive:
            archive.add(kept, ".")
