"""Schemathesis sends every route what the OpenAPI description allows, and what it forbids."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.graph.helpers import file_server
from tests.support.graphs import small_files
from tests.support.service import Service, ok

# Real names in some requests, so that they get past the first 404.
CONFIGURATION = """
[dictionaries]
datasets = { values = ["ring", "1", "ring@1"] }
runs = { values = [1, 2] }
entities = { values = ["e0", "e1"] }
relations = { values = ["next"] }
[parameters]
dataset = { dictionary = "datasets", probability = 0.7 }
"body.dataset" = { dictionary = "datasets", probability = 0.7 }
id = { dictionary = "runs", probability = 0.7 }
head = { dictionary = "entities", probability = 0.7 }
relation = { dictionary = "relations", probability = 0.7 }
"""


# PostgreSQL refuses more than SQLite does: NUL in text, and numbers past 32 bits.
@pytest.mark.usual_deployment("postgres")
def test_no_request_gets_a_server_error(deployment, tmp_path):
    # A request for a named benchmark must find a mirror of our own, which has nothing.
    with (
        file_server(tmp_path / "nothing") as mirror,
        Service(tmp_path, workers=0, benchmark_mirror=mirror, **deployment()) as service,
    ):
        service.upload("ring", **small_files())
        worker = service.program("worker").start()
        service.wait(service.submit("ring", dim=4, epochs=2))
        worker.kill_all()
        service.submit("ring")
        # With an alias, the run and its dataset cannot be deleted under the later requests.
        ok(service.http.put("/api/datasets/ring/aliases/kept-for-fuzzing", json={"run": 1}))
        (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
        schemathesis = Path(sys.executable).with_name("schemathesis")
        command = [schemathesis, "run", f"{service.url}/openapi.json", "--seed=0", "--no-color"]
        command += ["--checks=not_a_server_error,response_schema_conformance"]
        command += ["--max-examples=10", "--phases=coverage,fuzzing", "--suppress-health-check=all"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Traceback" not in service.server.output
