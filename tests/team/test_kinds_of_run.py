"""Published, self-reported, freed and rules runs, where a trained table is the usual thing."""

import csv
import io
import json
import shlex

import pytest

import kgmodels
from kgmodels.catalogue import resolve_config
from kgmodels_api.http.guard import UPLOAD_PATHS
from kgmodels_cli.remote.configuration import read_request
from kgmodels_client.publishing import packed_model
from kgmodels_store.datasets import datasets
from kgmodels_store.tables import Discovery, Run
from tests.support.graphs import small_triples
from tests.support.installing import install
from tests.support.processes import until
from tests.support.service import ok, refusal


def free_all(http, name):
    return ok(http.post("/api/storage/free", json={"dataset": name, "keep_best": 0}))


def test_a_published_run_has_no_training_time_to_win_by(http, database, name, saved):
    published = install(database, name, saved["good", 1], ["valid"], origin="published")
    trained = install(database, name, saved["poor", 1], ["valid"], training_seconds=5.0)
    for grouped in (False, True):
        view = {"dataset": name, "sort": "training_seconds", "group_seeds": grouped}
        board = ok(http.get("/api/leaderboard", params=view))["items"]
        assert [(e["id"], e["training_seconds"]) for e in board] == [
            (trained, 5),
            (published, None),
        ]

    def export(format):
        return http.get("/api/leaderboard/export", params={"dataset": name, "format": format}).text

    first = next(csv.DictReader(io.StringIO(export("csv"))))
    assert (first["origin"], first["training_seconds"]) == ("published", "")
    (line,) = (line for line in export("markdown").splitlines() if "trained elsewhere" in line)
    assert line.split("|")[-3].strip() == ""


def test_reported_settings_hide_nothing_in_a_comparison(http, name, stored):
    trained = stored("poor", 1)
    settings = {"origin": "trained", "dataset": "mine", "rank_among": 5}
    begun = {"dataset": name, "model": "mine", "settings": settings}
    reported = ok(http.post("/api/runs/track", json=begun))["id"]
    asked = {"run": [reported, trained], "split": "valid"}
    differing = {
        s["name"]: s["values"] for s in ok(http.get("/api/compare", params=asked))["settings"]
    }
    assert differing["origin"] == ["self_reported", "trained"]
    assert ("dataset" in differing, differing["reported dataset"]) == (False, ["mine", None])


def test_a_review_outlives_the_model_that_proposed_it(http, database, name, stored):
    freed, searched, _leader = stored("poor", 1), stored("poor", 1), stored("good", 1)
    with database.write() as session:
        session.add(Discovery(run_id=searched, n=1, candidates="all", status="succeeded"))
    assert [run["run_id"] for run in free_all(http, name)["runs"]] == [freed]
    board = ok(http.get("/api/leaderboard", params={"dataset": name}))["items"]
    assert [entry["id"] for entry in board if entry["freed"]] == [freed]

    sheet = f"head,relation,tail,run,review\ne0,next,e9,{freed},reject\n"
    sent = http.post(f"/api/datasets/{name}/reviews/file", files={"file": ("a.csv", sheet)})
    assert [decision["run_id"] for decision in ok(sent)["decisions"]] == [freed]


def test_a_publication_that_has_lost_its_model_is_not_queued_again(http, name, saved, stored):
    stored("poor", 1)
    with packed_model(saved["good", 1]) as file:
        sent = http.post("/api/runs/publish", data={"dataset": name}, files={"model": file})
    path = f"/api/runs/{ok(sent)['id']}"
    ok(http.post(f"{path}/cancel"))
    free_all(http, name)
    assert "Publish it again" in refusal(http.post(f"{path}/resume"), 409)


def test_rules_are_retrained_afresh_whatever_the_split(http, database, name, tmp_path):
    settings = {"queries": 100, "confidence": False, "progress": False}
    kgmodels.train(kgmodels.load_graph(**small_triples()), "rules", **settings).save(tmp_path)
    champion = install(database, name, tmp_path, training_seconds=5.0)
    ok(http.put(f"/api/datasets/{name}/aliases/champion", json={"run": champion}))
    facts = small_triples()["train"]
    resplit = kgmodels.load_graph(train=facts[20:], valid=facts[:10], test=facts[10:20])
    datasets.create(database, name, resplit)
    run = ok(http.post("/api/runs", json={"dataset": name, "start_from": champion}))
    assert (run["model"], run["config"]["queries"]) == ("rules", 100)
    assert (run["start_from"], run["training_seconds"]) == (None, 0)


def test_a_notebooks_base_is_not_taken_for_a_run_of_the_service(http, database, name, stored):
    stranger, champion = stored("poor", 1), stored("good", 1)
    ok(http.put(f"/api/datasets/{name}/aliases/champion", json={"run": champion}))
    graph = kgmodels.load_graph(**small_triples())
    config = resolve_config("evidence", "default", {"base_run": stranger}, graph.stats)
    with database.write() as session:
        run = session.get_one(Run, champion)
        run.origin, run.model, run.config = "published", "evidence", config.model_dump(mode="json")
    facts = small_triples()["train"]
    datasets.create(database, name, kgmodels.load_graph(train=facts[20:], valid=facts[:20]))
    path = f"/api/datasets/{name}/retraining"
    ok(http.put(path, json={"after": 1}))
    again = ok(http.get(f"/api/runs/{until(lambda: ok(http.get(path))['run_id'])}"))
    assert again["config"] == config.model_dump(mode="json") | {"base_run": None}


@pytest.mark.parametrize("names", [["7"], ["007", "Paris, Texas", "true", 'São "Paulo" $(x)']])
def test_a_list_of_names_is_repeated_as_it_was(names, http, database, name, stored, tmp_path):
    run_id = stored("poor", 1)
    with database.write() as session:
        run = session.get_one(Run, run_id)
        run.config = run.config | {"rank_among": names}
    command = shlex.split(ok(http.get(f"/api/runs/{run_id}/repeat"))["command"])
    words = [word for word in command if "=" in word]
    (shown := tmp_path / "run.json").write_text(json.dumps(ok(http.get(f"/api/runs/{run_id}"))))
    for request in (read_request(None, words, ()), read_request(shown, (), ())):
        assert request["config"]["rank_among"] == names


def test_only_the_routes_that_take_files_get_the_limit_of_uploads(http):
    for path, methods in http.app.openapi()["paths"].items():
        content = methods.get("post", {}).get("requestBody", {}).get("content", {})
        takes_files = "multipart/form-data" in content
        assert bool("post" in methods and UPLOAD_PATHS.fullmatch(path)) == takes_files, path
