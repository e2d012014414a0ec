"""A real Celery worker on the GPU. `make test-gpu` runs this."""

import signal

import pytest

from tests.support.faults import artifacts_of, job_of, send
from tests.support.processes import until
from tests.support.service import Service, ok

pytestmark = pytest.mark.gpu

QUESTION = {"head": "France", "relation": "borders"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("gpu"), workers=0, checkpoint_seconds=0.2) as service:
        service.upload("countries")
        yield service


@pytest.fixture(scope="module")
def worker(service):
    program = service.program("worker", "--device", "cuda").start()
    (found,) = until(lambda: [w for w in service.get("/api/workers")["items"] if w["alive"]])
    assert found["device"].startswith("cuda"), program.output
    return found["pid"]


def submit(service, model, **config):
    body = {"dataset": "countries", "model": model, "device": "cuda", "config": config}
    return ok(service.http.post("/api/runs", json=body))["id"]


def curve(service, run_id):
    points = service.get(f"/api/runs/{run_id}/curve", points=100_000)["items"]
    return [(point["epoch"], point["loss"], point["valid"]) for point in points]


def test_a_killed_run_resumes_to_the_very_same_result(service, worker):
    settings = {"dim": 64, "epochs": 400, "patience": 0, "validate_every": 20}
    broken = submit(service, "complex", **settings)
    until(lambda: artifacts_of(service, broken, "complete"), pause=0.01)
    send(signal.SIGKILL, job_of(worker))
    resumed = service.wait(broken)
    assert resumed["attempt"] == 2
    assert resumed["device_name"].startswith("cuda")
    assert any("Going on from the saved state" in line for line in service.log(broken))

    unbroken = service.wait(submit(service, "complex", **settings))
    assert resumed["metrics"] == unbroken["metrics"]
    assert curve(service, broken) == curve(service, unbroken["id"])


def test_the_default_model_trains_on_the_gpu_and_is_served_from_the_cpu(service, worker):
    run = service.wait(submit(service, "evidence"))
    assert run["device_name"].startswith("cuda")
    answer = service.get("/predict", run=run["id"], explain=True, **QUESTION)
    assert "Spain" in [found["label"] for found in answer["predictions"]]
    assert any(found["paths"] for found in answer["predictions"])
