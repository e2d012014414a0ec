"""What a release stored opens whole, answers as it did, and trains on as it would have."""

import json
import subprocess
import tarfile
from dataclasses import asdict
from pathlib import Path

import pytest

import kgmodels
from kgmodels.catalogue import read_config
from kgmodels.training import EpochReport, start_training
from kgmodels_store.datasets import datasets
from kgmodels_store.runs import results, runs
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from tests.support.processes import until
from tests.support.service import Service, ok, refusal
from tests.upgrade import asking

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.tar.xz"))
# Another CPU rounds otherwise, and training lets that grow.
AFTER_TRAINING = {"rel": 0.01, "abs": 0.003}


def assert_kept(now, then, place="", **tolerance):
    """Every value is still there. A later version may add fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_kept(now[name], value, f"{place}.{name}", **tolerance)
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, value in enumerate(then):
            assert_kept(now[index], value, f"{place}[{index}]", **tolerance)
    else:
        assert now == (pytest.approx(then, **tolerance) if type(then) is float else then), place


def assert_same_answers(now, then, name):
    """Answers that nearly tie may swap places on another CPU."""
    for found, recorded in zip(now, then, strict=True):
        scores = [[answer["score"] for answer in answers] for answers in (found, recorded)]
        assert scores[0] == pytest.approx(scores[1], rel=1e-3, abs=1e-6), name
        by_entity = {answer["entity"]: answer for answer in found}
        clear = [a for a in recorded if a["score"] != pytest.approx(scores[1][-1], rel=1e-3)]
        for answer in clear:
            assert_kept(by_entity[answer["entity"]], answer, name, rel=1e-3, abs=1e-6)


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name.partition(".")[0])
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def upgraded(release, deployment, request, tmp_path_factory):
    """The service on the release's database, and what was recorded beside that."""
    settings = deployment() or {"home": release / "home"}
    if url := settings.get("database_url"):
        restore = request.getfixturevalue("postgres").bin / "pg_restore"
        subprocess.run([restore, "--dbname", url, release / "postgres.dump"], check=True)
    recorded = json.loads((release / ("postgres.json" if url else "sqlite.json")).read_text())
    with Service(tmp_path_factory.mktemp("upgraded"), **settings) as service:
        service.http.headers["Authorization"] = f"Bearer {recorded['token']}"
        yield service, recorded


def test_exported_models_answer_and_rank_as_before(release):
    recorded = json.loads((release / "sqlite.json").read_text())
    for name, run_id in recorded["runs"].items():
        model = kgmodels.load_model(release / "models" / name)
        answers = [model.predict(k=asking.K, **question) for question in asking.QUESTIONS]
        found = [[asdict(answer) for answer in each] for each in answers]
        assert_same_answers(found, recorded["answers"][name], name)
        mrr = recorded["records"][f"/api/runs/{run_id}"]["metrics"]["test"]["filtered"]["both"]
        assert_kept(model.evaluate("test").metrics["filtered"]["both"], mrr, name, **AFTER_TRAINING)


def add_inherited_times(records):
    """Schema 0003 left the runs that a run is built on out of its training time."""
    by_id = {run["id"]: run for run in records.values() if "overrides" in run}
    lines = {line["id"]: line for line in records["/api/leaderboard?dataset=countries@1"]["items"]}
    for run_id, run in by_id.items():
        config = run["config"]
        parents = filter(
            None, [run["start_from"], config.get("base_run"), *config.get("members", ())]
        )
        if "inherited_seconds" not in run:
            run["training_seconds"] += sum(by_id[parent]["training_seconds"] for parent in parents)
            lines.get(run_id, {})["training_seconds"] = run["training_seconds"]


def test_every_record_is_kept(upgraded):
    service, recorded = upgraded
    records = recorded["records"]
    add_inherited_times(records)
    # For these, a newer version's run was answering, and now has the alias.
    for version in ("countries@1", "replaced@1"):
        records[f"/api/runs/{recorded['answering_runs'][version]}"]["aliases"].remove("champion")
    records[f"/api/runs/{recorded['answering_runs']['countries']}"]["aliases"] = ["champion"]
    for entry in records["/api/leaderboard?dataset=countries@1"]["items"]:
        entry["champion"] = False
    for record in records.values():
        if record.get("aliases") == ["Champion"]:
            record["aliases"] = ["Champion-2"]
    assert_kept(asking.stored_records(service), records)


def test_every_run_answers_as_before(upgraded):
    service, recorded = upgraded
    for name, run_id in recorded["runs"].items():
        assert_same_answers(asking.answers(service, run_id), recorded["answers"][name], name)


def test_every_dataset_answers_from_the_same_run(upgraded):
    service, recorded = upgraded
    assert asking.answering_runs(service) == recorded["answering_runs"]


def extended(database, run_id):
    """As a job extends a run by one epoch, but without starting a process for each model."""
    with database.read() as session:
        run = runs.get(session, run_id)
    config = read_config(run.model, run.config | {"epochs": run.epoch + 1})
    training = start_training(
        datasets.load_graph(database, run.dataset_id),
        run.model,
        config,
        "cpu",
        members=[results.load_model(database, member) for member in config.needed_runs()],
    )
    with artifacts.unpacked(database, Slot("state", run_id=run_id)) as folder:
        training.load_state(folder, results.load_model(database, run_id))
    losses = [event.loss for event in training.run() if isinstance(event, EpochReport)]
    return losses, training.result().evaluate("test").metrics["filtered"]["both"]["mrr"]


def test_every_saved_state_trains_on_as_it_would_have(upgraded):
    service, recorded = upgraded
    for run_id in set(recorded["outcomes"]) - {str(recorded["cancelled"])}:
        then, (losses, mrr) = recorded["outcomes"][run_id], extended(service.database, int(run_id))
        assert losses
        expected = [then["losses"][-len(losses) :], then["mrr"]]
        assert_kept([losses, mrr], expected, run_id, **AFTER_TRAINING)


def test_runs_and_sweeps_go_on_as_they_would_have(upgraded):
    service, recorded = upgraded
    run_id = recorded["cancelled"]
    epochs = service.run(run_id)["epoch"] + 3
    asking.go_on(service, run_id)
    service.wait_until(run_id, lambda run: run["epoch"] >= epochs)
    ok(service.http.post(f"/api/runs/{run_id}/cancel"))
    curve = service.get(f"/api/runs/{run_id}/curve")["items"][:epochs]
    expected = recorded["outcomes"][str(run_id)]["losses"][:epochs]
    assert_kept([epoch["loss"] for epoch in curve], expected, **AFTER_TRAINING)
    assert "has succeeded" in refusal(service.http.post("/api/sweeps/1/resume"), 409)
    ok(service.http.post("/api/sweeps/2/resume"))
    until(lambda: service.get("/api/sweeps/2")["status"] != "running")
    sweep = service.get("/api/sweeps/2")
    assert (sweep["status"], sweep["counts"]["succeeded"]) == ("succeeded", 8)


def test_aliases_belong_to_names_and_keep_their_history(upgraded):
    service, recorded = upgraded
    ids, answering = recorded["runs"], recorded["answering_runs"]

    def aliases(dataset):
        listed = service.get(f"/api/datasets/{dataset}/aliases")["items"]
        return {alias["name"]: alias["run_id"] for alias in listed}

    assert aliases("countries") == {"champion": ids["warm"], "staging": ids["evidence"]}
    moves = service.get("/api/datasets/countries/aliases/champion/history")["items"]
    assert [move["run_id"] for move in moves] == [ids["warm"], ids["distmult"], ids["complex"]]
    for name in ("kept", "replaced"):
        assert aliases(name) == {"champion": answering[name]}
    assert list(aliases("misspelt")) == ["Champion-2"]
    assert service.get("/api/datasets/misspelt/aliases/Champion-2/history")["total"] == 1
