"""`kgmodels serve --model`."""

import pytest
from fastapi.testclient import TestClient

from kgmodels_api.model_app import create_model_app
from kgmodels_store.settings import Settings
from tests.support.graphs import QUESTION
from tests.support.service import ok, refusal

TOKEN = "the operator's own token"
FACT = {**QUESTION, "tail": "e5"}
REQUESTS = [
    ("GET", "/predict", QUESTION),
    ("GET", "/api/nearest", {"entity": "e0"}),
    ("GET", "/api/entity", {"entity": "e0"}),
    ("GET", "/api/explain", FACT),
    ("POST", "/predict/batch", {"queries": [QUESTION], "add": [FACT]}),
    ("POST", "/predict/score", {"triples": [FACT]}),
    ("POST", "/query", {"where": [{**QUESTION, "tail": "?x"}]}),
]


@pytest.fixture(scope="module")
def folder(client, run, tmp_path_factory):
    return client.export.model(run, tmp_path_factory.mktemp("exported") / "model")


def test_it_answers_as_the_service_does_and_stores_nothing(service, run, folder, tmp_path):
    app = create_model_app(Settings(home=tmp_path / "home", token=TOKEN), folder)
    with TestClient(app, "http://localhost") as alone:
        assert "token" in refusal(alone.get("/predict", params=QUESTION), 401)
        assert alone.get("/readyz").is_success
        alone.headers["Authorization"] = f"Bearer {TOKEN}"
        for method, path, asked in REQUESTS:
            part = "params" if method == "GET" else "json"
            expected = ok(service.http.request(method, path, **{part: asked | {"run": run.id}}))
            assert ok(alone.request(method, path, **{part: asked})) == rounding_aside(expected)
        assert "one model" in refusal(alone.get("/predict", params=QUESTION | {"run": "x"}), 404)
        assert alone.get("/api/runs").status_code == 404
        assert 'operation="predict"' in alone.get("/metrics").text
    assert not (tmp_path / "home").exists()


def rounding_aside(answer):
    if isinstance(answer, dict):
        return {name: rounding_aside(part) for name, part in answer.items()}
    if isinstance(answer, list):
        return [rounding_aside(part) for part in answer]
    return pytest.approx(answer, abs=1e-4) if isinstance(answer, float) else answer
