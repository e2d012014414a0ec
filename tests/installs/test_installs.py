"""Installing as users do, outside the checkout. These download much, and take minutes.

PYTHON names another interpreter to install for, and TORCH_CPU_INDEX a mirror of PyTorch's index.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs import tutorial
from tests.support.graphs import small_triples
from tests.support.programs import require
from tests.support.service import Service, environment

pytestmark = pytest.mark.installs

ROOT = Path(__file__).parents[2]
GIT_URL = f"git+{ROOT.as_uri()}"
TORCH_CPU_INDEX = os.environ.get("TORCH_CPU_INDEX", "https://download.pytorch.org/whl/cpu")


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Of a new environment, which cannot see the checkout."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    subprocess.run([os.environ.get("PYTHON", sys.executable), "-m", "venv", "venv"], check=True)
    return tmp_path / "venv" / "bin" / "python"


def install(python, *what):
    subprocess.run([python, "-m", "pip", "install", "--quiet", *what], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_tutorial(python, source, tmp_path):
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", ".", ROOT], check=True)
    install(python, "torch", "--index-url", TORCH_CPU_INDEX)
    install(python, next(tmp_path.glob("*.whl")) if source == "wheel" else GIT_URL)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/nvidia*"))

    service = Service(tmp_path)
    service.server.command[:3] = [str(python.with_name("kgmodels"))]
    with service:
        outputs = tutorial.follow(python, environment(url=service.url), tmp_path)
        tutorial.expect_what_it_shows(outputs)
        assert "/assets/" in service.http.get("/").text
        service.stop()


def test_the_client_alone_uses_a_service(python, tmp_path):
    install(python, f"{GIT_URL}#subdirectory=client")
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    Path("graph").mkdir()
    for split, triples in small_triples().items():
        Path(f"graph/{split}.tsv").write_text("".join("\t".join(row) + "\n" for row in triples))
    Path("asked.csv").write_text("head,relation\ne0,next\n")

    def kgmodels(words, status=0):
        command = [python.with_name("kgmodels"), "--url", service.url, *words.split()]
        done = subprocess.run(command, capture_output=True, text=True, env=environment())
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    with Service(tmp_path) as service:
        assert "Only the client is installed" in kgmodels("serve", status=1)
        kgmodels("sample countries.csv")
        kgmodels("train graph --model complex dim=8 epochs=1 confidence=false")
        kgmodels("predict --queries asked.csv -o answers.csv")
        assert "e0,next" in Path("answers.csv").read_text(encoding="utf-8-sig")
        assert "rank" in kgmodels("score graph/test.tsv")


@pytest.mark.parametrize("system", ["linux", "macos", "windows"])
@pytest.mark.parametrize("version", ["3.11", "3.14"])
def test_every_dependency_has_a_wheel(version, system):
    command = [require("uv"), "pip", "compile", ROOT / "pyproject.toml", "--only-binary", ":all:"]
    subprocess.run([*command, "--python-version", version, "--python-platform", system], check=True)
