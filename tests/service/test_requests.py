"""What the API accepts and refuses. No worker runs, so a queued run stays queued."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.faults import another_writer, assert_writes_are_read_back
from tests.support.graphs import QUESTION, small_files
from tests.support.service import Service, ok, refusal

LIMITS = {"max_upload_bytes": 100_000, "max_request_bytes": 10_000, "max_queue_length": 5}


@pytest.fixture(scope="module")
def shared(deployment, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("api"), workers=0, **LIMITS, **deployment()) as service:
        service.upload("ring", **small_files())
        yield service


@pytest.fixture
def service(shared):
    yield shared
    for run in shared.get("/api/runs")["items"]:
        ok(shared.http.post(f"/api/runs/{run['id']}/cancel"))
        ok(shared.http.delete(f"/api/runs/{run['id']}"))
    assert shared.get("/api/datasets")["total"] == 1


def post_run(service, key=None, **body):
    headers = {"Idempotency-Key": key} if key else {}
    return service.http.post(
        "/api/runs", json={"dataset": "ring", "model": "complex"} | body, headers=headers
    )


@pytest.mark.parametrize(
    ("name", "train", "status", "words"),
    [
        ("bad", "a\tr\tb\nb\tr\tc\nc\tr\nd\tr\ta\n", 422, "line 3"),
        ("bad", "", 422, "train.tsv"),
        ("bad", "a\tr\t" + "b" * 3000, 422, "2,000"),
        ("bad", b"a\tr\tb\n" * 20_000, 413, "KGMODELS_MAX_UPLOAD_BYTES"),
        ("bad", gzip.compress(b"a\tr\tb\n" * 200_000), 413, "100,000"),
        ("123", "a\tr\tb\n", 422, "name"),
        ("a/b", "a\tr\tb\n", 422, "name"),
    ],
    ids=["ragged", "empty", "long label", "large", "large unpacked", "number", "slash"],
)
def test_a_bad_upload_is_explained_and_stores_nothing(service, name, train, status, words):
    assert words in refusal(service.try_upload(name, train=train), status)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"dataset": "rung"}, 404, "ring"),
        ({"dataset": "ring@2"}, 404, "ring@2"),
        ({"dataset": 10**30}, 404, "no dataset"),
        ({"model": "complx"}, 422, "'complex'"),
        ({"recipe": "best"}, 422, "default"),
        ({"config": {"epoch": 3}}, 422, "'epochs'"),
        ({"config": {"dim": 0}}, 422, "dim"),
        ({"epochs": 3}, 422, "epochs"),
        ({"device": "tpu"}, 422, "cuda"),
        ({"notes": "a\0b"}, 422, "notes"),
        ({"notes": "x" * 20_000}, 413, "KGMODELS_MAX_REQUEST_BYTES"),
        (
            {"model": "ensemble", "config": {"members": [998, 999]}},
            422,
            "998, which does not exist",
        ),
    ],
)
def test_a_bad_submission_is_explained_and_queues_nothing(service, body, status, words):
    assert words in refusal(post_run(service, **body), status)
    assert service.get("/api/runs")["total"] == 0


def test_every_write_is_read_back_while_another_process_writes(service):
    with another_writer(service.database):
        assert_writes_are_read_back(service, "ring", rounds=8)


def test_every_route_refuses_a_parameter_that_it_does_not_have(service):
    for path, operations in service.get("/openapi.json")["paths"].items():
        for method in operations if path not in ("/healthz", "/readyz", "/metrics") else ():
            answer = service.http.request(method, path, params={"colour": "red"})
            assert "no parameter 'colour'" in refusal(answer, 422), path
    assert service.get("/healthz", probe=1)


TRAIN = ("train", ("train.tsv", small_files()["train"]))


@pytest.mark.parametrize(
    ("method", "path", "parts", "field", "words"),
    [
        ("GET", "/predict?head=e0&relation=next&candidates=e1", {}, "candidates", "'candidate'?"),
        ("GET", "/predict?head=e0&relation=next&head=e1", {}, "head", "2 times"),
        ("GET", "/api/runs?tag=a&tag=b&status=failed&status=queued", {}, "tag", "2 times"),
        ("DELETE", "/api/datasets/ring?with_run=true", {}, "with_run", "'with_runs'?"),
        (
            "POST",
            "/api/datasets",
            {"data": {"name": "a", "sead": 1}, "files": [TRAIN]},
            "sead",
            "'seed'?",
        ),
        (
            "POST",
            "/api/datasets",
            {"data": {"name": "a"}, "files": [TRAIN, TRAIN]},
            "train",
            "2 times",
        ),
        ("POST", "/api/datasets/ring/versions", {"files": [TRAIN]}, "train", "add, remove"),
        ("POST", "/api/runs", {"json": {"dataset": "ring", "tag": "a"}}, "tag", "'tags'?"),
        ("PUT", "/api/datasets/ring/aliases/a", {"json": {"run": 1, "if": 1}}, "if", "no field"),
    ],
)
def test_no_input_is_dropped_in_silence(service, method, path, parts, field, words):
    answer = service.http.request(method, path, **parts)
    assert words in refusal(answer, 422)
    assert list(answer.json()["fields"]) == [field]


def test_a_body_of_undeclared_length_is_limited_too(service):
    headers = {"Content-Type": "application/json"}
    answer = service.http.post("/api/runs", content=iter([b" " * 9000] * 2), headers=headers)
    assert "KGMODELS_MAX_REQUEST_BYTES" in refusal(answer, 413)


def test_only_uploads_get_the_larger_limit(service):
    answer = service.http.put("/api/datasets/ring/aliases/best", json={"run": "x" * 20_000})
    assert "KGMODELS_MAX_REQUEST_BYTES" in refusal(answer, 413)


def test_limits_name_their_setting(service):
    assert "KGMODELS_MAX_K" in refusal(
        service.http.get("/predict", params=QUESTION | {"k": 10**6}), 422
    )
    assert "KGMODELS_MAX_PAGE_SIZE" in refusal(service.http.get("/api/runs?limit=1001"), 422)
    assert "succeeded yet" in refusal(service.http.get("/predict", params=QUESTION), 404)
    assert "two of" in refusal(service.http.get("/predict?head=e0"), 422)


def test_racing_submissions_cannot_overfill_the_queue(service):
    with ThreadPoolExecutor(10) as pool:
        statuses = list(pool.map(lambda _: post_run(service).status_code, range(10)))
    assert sorted(statuses) == [202] * 5 + [429] * 5


def test_retries_with_one_idempotency_key_make_one_run(service):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: ok(post_run(service, "once", tags=["a"]))["id"], range(8)))
    assert len(ids) == service.get("/api/runs")["total"] == 1
    assert "different request" in refusal(post_run(service, "once", config={"dim": 8}), 409)


def test_a_queued_run_says_what_it_waits_for_and_holds_its_dataset(service):
    run = ok(post_run(service, device="cuda"))
    path = f"/api/runs/{run['id']}"
    assert "GPU" in run["waiting_for"]
    assert "Cancel" in refusal(service.http.delete(path), 409)
    assert "needs" in refusal(service.http.delete("/api/datasets/ring?with_runs=true"), 409)
    assert "queued" in refusal(service.http.post(f"{path}/extend", json={"epochs": 99}), 409)
    ensemble = {"model": "ensemble", "config": {"members": [run["id"], run["id"] + 1]}}
    assert "is queued" in refusal(post_run(service, **ensemble), 422)
    assert ok(service.http.post(f"{path}/cancel"))["status"] == "cancelled"
    assert "with_runs" in refusal(service.http.delete("/api/datasets/ring"), 409)
    assert ok(service.http.post(f"{path}/resume"))["status"] == "queued"


def test_runs_are_tagged_filtered_and_paged(service):
    ids = [
        ok(post_run(service, model=model, tags=["old"]))["id"]
        for model in ("complex", "transe", "complex")
    ]
    changes = {"tags": ["old", "'; --"], "notes": "<b>=1+1</b>"}
    changed = ok(service.http.patch(f"/api/runs/{ids[0]}", json=changes))
    assert (changed["tags"], changed["notes"]) == (["'; --", "old"], "<b>=1+1</b>")
    ok(service.http.post(f"/api/runs/{ids[2]}/cancel"))

    def found(**params):
        page = service.get("/api/runs", **params)
        return [run["id"] for run in page["items"]], page["total"]

    assert found(limit=1, offset=1, dataset="ring") == ([ids[1]], 3)
    assert found(tag="'; --") == ([ids[0]], 1)
    assert found(model="complex", status="queued") == ([ids[0]], 1)


def test_every_model_lists_its_recipes_and_settings(service):
    models = {model["name"]: model for model in service.get("/api/models")["items"]}
    assert {"default", "paper"} <= {recipe["name"] for recipe in models["transe"]["recipes"]}
    assert {"dim", "epochs", "seed"} <= models["complex"]["config_schema"]["properties"].keys()
    assert sum(model["default"] for model in models.values()) == 1
    assert service.get("/api/models/transe/recipes/paper", dataset="ring")["dim"] == 50


def test_prometheus_reads_the_metrics(service):
    ok(post_run(service))
    assert service.get("/readyz")
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(service.http.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["kgmodels_runs", "queued"] == 1
    assert samples["kgmodels_workers", "idle"] == 0
    assert samples["kgmodels_stored_bytes",] > 0
    assert samples["kgmodels_request_seconds_count", "submit_run", "202"] >= 1
