import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.service import Service

ROOT = Path(__file__).parents[2]
NOT_SOURCE = [".git", ".venv", ".*_cache", ".demo", ".benchmarks", "node_modules", "__pycache__"]
NOT_SOURCE += [".hypothesis", ".schemathesis", "tests"]


@pytest.mark.parametrize("origin", ["sdist", pytest.param("checkout", marks=pytest.mark.soak)])
def test_the_wheel_holds_all_that_the_main_job_needs(origin, tmp_path, monkeypatch):
    # From a copy: a build empties the app's folders, which the browser's tests may be reading.
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(*NOT_SOURCE))
    if origin == "sdist":
        (source / "PKG-INFO").write_text("Metadata-Version: 2.4\nName: kgmodels\nVersion: 0\n")
    else:
        shutil.rmtree(source / "api/kgmodels_api/static")
    build = [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, source]
    subprocess.run(build, check=True)
    unpacked = tmp_path / "unpacked"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(unpacked)
    packages = {
        path.parent.name for pattern in ("*", "*/*") for path in ROOT.glob(f"{pattern}/py.typed")
    }
    assert packages == {path.name for path in unpacked.iterdir() if path.suffix != ".dist-info"}

    monkeypatch.setenv("PYTHONPATH", str(unpacked))  # Ahead of the checkout's own packages.
    monkeypatch.delenv("OMP_NUM_THREADS")  # As users have it: the other tests train on one thread.
    with Service(tmp_path) as service:
        service.upload("countries", unpacked / "kgmodels" / "sample")
        service.wait(service.submit("countries", dim=8, epochs=1))
        assert service.get("/predict", head="France", relation="borders")["predictions"]
        page = service.http.get("/runs/1", headers={"Accept": "text/html"}).raise_for_status().text
        service.http.get(re.search(r'src="(/assets/[^"]+)"', page)[1]).raise_for_status()
