"""A model with its own layers and setting, in a package that pip installs."""

import io
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import kgmodels
from kgmodels.errors import CheckpointError
from tests.support.faults import artifacts_of, signal_when
from tests.support.graphs import QUESTION, small_files
from tests.support.processes import until
from tests.support.service import Service, ok

EXAMPLE = Path(__file__).parents[2] / "examples" / "gated"
SETTINGS = {"dim": 16, "hidden": 7, "epochs": 40, "patience": 0, "validate_every": 10}


def test_it_trains_survives_a_kill_is_swept_and_predicts_alike_after_export(tmp_path, monkeypatch):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", site, EXAMPLE]
    subprocess.run(pip, check=True)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    with Service(tmp_path, checkpoint_seconds=0.01) as service:
        (listed,) = [m for m in service.get("/api/models")["items"] if m["name"] == "gated"]
        assert "hidden layer" in listed["config_schema"]["properties"]["hidden"]["description"]
        service.upload("ring", **small_files())
        killed = service.submit("ring", "gated", **SETTINGS)
        signal_when(
            service, killed, lambda _: artifacts_of(service, killed, "complete"), signal.SIGKILL
        )

        fixed = {name: value for name, value in SETTINGS.items() if name != "hidden"}
        fixed["confidence"] = False
        plan = {"dataset": "ring", "model": "gated", "config": fixed, "space": {"hidden": [7, 3]}}
        sweep = ok(service.http.post("/api/sweeps", json=plan | {"prune": False}))["id"]
        until(lambda: service.get(f"/api/sweeps/{sweep}")["status"] == "succeeded")
        run, *trials = map(service.run, range(killed, killed + 3))
        by_width = {trial["config"]["hidden"]: trial for trial in trials}
        assert run["attempt"] == 2
        assert run["metrics"] == by_width[7]["metrics"] != by_width[3]["metrics"]

        served = service.get("/predict", run=killed, **QUESTION)["predictions"]
        archive = service.http.get(f"/api/runs/{killed}/model").content
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    exported = tmp_path / f"run-{killed}"

    code = (
        "import json, sys, kgmodels;"
        f"found = kgmodels.load_model(sys.argv[1]).predict(**{QUESTION});"
        "print(json.dumps([[answer.entity, answer.score] for answer in found]))"
    )
    reloaded = json.loads(subprocess.check_output([sys.executable, "-c", code, exported]))
    assert reloaded == [[answer["entity"], pytest.approx(answer["score"])] for answer in served]
    with pytest.raises(CheckpointError, match="need the model 'gated'"):
        kgmodels.load_model(exported)
