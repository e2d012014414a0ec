"""Graphs in and answers out, over HTTP, on both deployments."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from itertools import chain

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kgmodels
from kgmodels_store.datasets import datasets
from kgmodels_store.errors import ConflictError
from kgmodels_store.runs import results
from tests.graph.helpers import FACTS, lines
from tests.support.graphs import small_files, small_triples
from tests.support.processes import until
from tests.support.service import ok, refusal

OWN_CSV = lines([("who", "whom", "how"), *((h, t, r) for h, r, t in FACTS)], ",")


def send(service, path, data=None, **files):
    parts = {part: (f"{part}.csv", text) for part, text in files.items()}
    return service.http.post(f"/api/datasets{path}", data=data, files=parts)


def test_a_preview_shows_what_the_upload_then_stores(service):
    options = {"columns": "who,how,whom", "hold_out": ["lives_in"], "seed": 3}
    before = service.get("/api/datasets")["total"]
    assert "columns" in refusal(send(service, "/preview", train=OWN_CSV), 422)
    preview = ok(send(service, "/preview", options, train=OWN_CSV))
    assert service.get("/api/datasets")["total"] == before
    [file] = preview.pop("files")
    assert (file["format"], file["columns"]) == ("comma-separated", ["who", "how", "whom"])
    assert file["first_rows"] == [list(fact) for fact in FACTS[:10]]
    assert preview.pop("relation_ids") == ["knows", "lives_in"]

    stored = ok(send(service, "", options | {"name": "own"}, train=OWN_CSV))
    assert preview == {key: stored[key] for key in preview}
    assert stored["held_out"] == ["lives_in"]
    assert (
        stored["fingerprint"] == kgmodels.load_graph(FACTS, hold_out="lives_in", seed=3).fingerprint
    )


def test_types_attributes_and_weights_are_shown_previewed_in_an_update_and_exported(service):
    def uploaded(weight):
        train = lines((*fact, weight) for fact in FACTS)
        entities = "id,type,=age\np1,Person|Author,36\n"
        data = {"name": "rich", "reuse": True, "undirected": True}
        return ok(send(service, "", data, train=train, entities=entities))

    assert [uploaded(weight)["version"] for weight in ("0.1", "0.1", "0.5")] == [1, 1, 2]
    [name] = service.get("/api/datasets/rich/names", search="p1")["items"]
    assert (name["types"], name["attributes"]) == (["Person", "Author"], {"=age": 36})

    add = "p1,knows,new,0.9\n"
    preview = ok(send(service, "/rich/versions/preview", add=add))
    assert service.get("/api/datasets/rich")["version"] == 2
    assert [file["first_rows"] for file in preview.pop("files")] == [[["p1", "knows", "new"]]]
    del preview["relation_ids"]
    stored = ok(send(service, "/rich/versions", add=add))
    assert preview == {key: stored[key] for key in preview}
    assert (stored["weights"], stored["attributes"]) == ([0.5, 0.9], ["=age"])

    entities = service.http.get("/api/datasets/rich/export?of=entities").text.splitlines()
    assert entities[0] == "id,label,description,type,'=age"
    assert "p1,p1,,Person|Author,36" in entities
    triples = pl.read_parquet(service.http.get("/api/datasets/rich/export?format=parquet").content)
    assert triples.filter(head="new").select("tail", "weight").rows() == [("p1", 0.9)]


def test_an_inductive_dataset_says_so(service):
    unseen = [(f"new {head}", relation, f"new {tail}") for head, relation, tail in FACTS]
    files = {"train": FACTS, "inference": unseen[1:], "test": unseen[:1]}
    stored = service.upload("unseen", **{role: lines(facts) for role, facts in files.items()})
    assert (stored["inductive"], stored["inference"], stored["warning"]) == (True, 15, None)
    assert service.get("/api/datasets/ring")["inductive"] is False


def test_reuse_returns_the_newest_version_only_while_nothing_differs(service):
    def version(reuse=True, facts=FACTS, **files):
        data = {"name": "again", "reuse": reuse}
        return ok(send(service, "", data, train=lines(facts), **files))["version"]

    assert [version(), version(facts=FACTS[::-1]), version(reuse=False)] == [1, 1, 2]
    labels = f"id,label\n{FACTS[0][0]},Someone\n"
    assert [version(entities=labels), version(entities=labels), version()] == [3, 3, 4]
    assert version(facts=FACTS[1:]) == 5


def test_an_unrelated_graph_takes_a_name_only_on_request(service):
    def attempt(prefix, entities, **fields):
        return send(service, "", {"name": "edges", **fields}, **small_files(prefix, entities))

    assert [ok(attempt("a", size))["version"] for size in (20, 250)] == [1, 2]
    for unrelated in (attempt("b", 250), attempt("a", 20), attempt("b", 20, reuse=True)):
        assert "entities of edges@2" in refusal(unrelated, 409)
        assert list(unrelated.json()["fields"]) == ["replace"]
    assert ok(attempt("b", 20, replace=True))["version"] == 3


def test_of_unrelated_graphs_sent_at_once_only_one_gets_the_name(service):
    def attempt(prefix):
        return service.try_upload("contested", **small_files(prefix)).status_code

    with ThreadPoolExecutor() as threads:
        assert sorted(threads.map(attempt, "abcd")) == [201, 409, 409, 409]


def test_a_leaky_dataset_carries_its_warning(service):
    mirrors = [(tail, "known_by", head) for head, _, tail in FACTS[:8]]
    splits = {"train": FACTS + mirrors[:5], "valid": mirrors[5:6], "test": mirrors[6:] + FACTS[:1]}
    stored = service.upload("leaky", **{split: lines(facts) for split, facts in splits.items()})
    audit = service.get("/api/datasets/leaky/audit")
    assert (audit["given_away"]["inverse"], audit["shared"]["test_in_train"]) == (1, 1)
    assert stored["warning"] == audit["warning"]
    assert stored["warning"].startswith("100% of the test triples")


def test_a_benchmark_comes_only_from_the_list_and_only_with_its_checksum(service):
    assert "umls" in [item["name"] for item in service.get("/api/benchmarks")["items"]]
    assert "Choose from" in refusal(service.http.post("/api/benchmarks/mine"), 404)
    assert "checksum" in refusal(service.http.post("/api/benchmarks/umls"), 424)
    refusal(service.http.get("/api/datasets/umls"), 404)


def test_an_update_that_lost_a_race_is_refused(service):
    service.upload("raced", train=lines(FACTS))
    ok(send(service, "/raced/versions", {"remove_entities": ["p1"]}))
    with pytest.raises(ConflictError, match="Send it again"):
        datasets.create(
            service.database, "raced", kgmodels.load_graph(FACTS), datasets.Parent(1, 1)
        )
    assert "change nothing" in refusal(send(service, "/raced/versions"), 422)
    assert service.get("/api/datasets/raced")["version"] == 2


def test_batches_and_scores_agree_with_single_predictions(service, run):
    queries = [{"head": "e0", "relation": "next"}, {"head": "e0", "tail": "e1"}]
    batch = ok(service.http.post("/predict/batch", json={"run": run, "queries": queries, "k": 3}))
    assert batch["predictions"] == [
        service.get("/predict", run=run, k=3, **query)["predictions"] for query in queries
    ]
    second = batch["predictions"][0][1]
    triples = [queries[0] | {"tail": second["entity"]}]
    [scored] = ok(service.http.post("/predict/score", json={"run": run, "triples": triples}))[
        "scores"
    ]
    assert (scored["rank"], scored["score"], scored["known"]) == (
        2,
        second["score"],
        second["known"],
    )

    too_many = service.http.post("/predict/batch", json={"queries": queries * 3})
    assert "KGMODELS_MAX_BATCH_SIZE" in refusal(too_many, 422)
    unknown = service.http.post(
        "/predict/score", json={"triples": [*triples, queries[0] | {"tail": "?"}]}
    )
    assert "Triple 2 of 2" in refusal(unknown, 404)


def test_an_exported_model_answers_without_the_service(service, run, tmp_path):
    zipfile.ZipFile(io.BytesIO(service.http.get(f"/api/runs/{run}/model").content)).extractall(
        tmp_path
    )
    model = kgmodels.load_model(tmp_path / f"run-{run}")
    served = service.get("/predict", run=run, head="e0", relation="next")["predictions"]
    assert [asdict(answer) for answer in model.predict("e0", "next")] == served
    vectors = pl.read_parquet(service.http.get(f"/api/runs/{run}/embeddings").content)
    assert vectors.equals(model.embeddings())
    table = service.http.get(f"/api/runs/{run}/embeddings?of=relations&format=tsv").text
    assert [row.split("\t")[0] for row in table.splitlines()] == ["id", *model.graph.relations.ids]


def test_candidates_narrow_a_prediction(service, run):
    found = service.get("/predict", run=run, head="e0", relation="next", candidate=["e4", "e7"])
    assert {answer["entity"] for answer in found["predictions"]} == {"e4", "e7"}


def test_a_discovery_is_made_by_a_worker_and_downloaded(service, run):
    path, asked = f"/api/runs/{run}/discoveries", {"n": 12, "relation": "NEXT"}
    assert "Did you mean 'next'" in refusal(service.http.post(path, json={"relation": "nxet"}), 404)
    url = f"/api/discoveries/{ok(service.http.post(path, json=asked))['id']}"
    until(lambda: service.get(url)["status"] in ("succeeded", "failed"))
    [done] = service.get(path)["items"]
    assert (done["status"], done["progress"], done["found"]) == ("succeeded", 1, 12)

    expected = results.load_model(service.database, run).discover(12, "next")
    assert_frame_equal(
        pl.read_parquet(service.http.get(f"{url}/download?format=parquet").content), expected
    )
    assert_frame_equal(
        pl.read_csv(service.http.get(f"{url}/download").content), expected, check_dtypes=False
    )
    page = service.get(f"{url}/facts", offset=10)
    assert (page["total"], [fact["tail"] for fact in page["items"]]) == (
        12,
        list(expected["tail"][10:]),
    )
    ok(service.http.delete(url))
    refusal(service.http.get(f"{url}/download"), 404)


def test_a_new_version_is_answered_by_the_old_until_its_warm_run_ends(service, run):
    question = {"dataset": "ring", "head": "e0", "relation": "next"}
    version = ok(send(service, "/ring/versions", add="e29,next,newcomer\n"))
    assert (version["version"], version["parent_version"], version["entities"]) == (2, 1, 31)
    assert service.get("/predict", **question)["run"] == run

    asked = {"dataset": "ring", "start_from": run, "config": {"learning_rate": 1e-9}}
    warm = service.wait(ok(service.http.post("/api/runs", json=asked))["id"])
    assert (warm["start_from"], warm["dataset_version"], warm["config"]["dim"]) == (run, 2, 8)
    assert service.get("/predict", **question)["run"] == warm["id"]
    before, after = (
        service.get("/predict", **question, run=answering, candidate="e1")["predictions"][0][
            "score"
        ]
        for answering in (run, warm["id"])
    )
    assert after == pytest.approx(before, abs=1e-5)

    service.upload("resplit", train=lines(chain(*small_triples().values())))
    leaking = service.http.post("/api/runs", json=asked | {"dataset": "resplit"})
    assert "that this graph holds out" in refusal(leaking, 422)
