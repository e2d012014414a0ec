import re
import signal
import subprocess
import sys

import httpx
import pytest

from kgmodels.sample import SAMPLE_FOLDER
from kgmodels_store.settings import Settings
from tests.support.processes import until
from tests.support.service import KGMODELS, Service


def failure(service, *arguments, **environment):
    program = service.program(*arguments, **environment).start()
    assert program.process.wait(60) != 0
    assert "Traceback" not in program.output
    return program.output


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("kgmodels_cli.main", {"torch", "numpy", "sqlalchemy"}),
        ("kgmodels_worker.worker", {"torch"}),
        ("kgmodels_api.sweeps.routes", {"optuna.importance"}),
    ],
)
def test_processes_start_without_what_they_may_never_use(module, absent):
    code = f"import sys, {module}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in imported
    assert not absent & set(imported)


def test_a_home_that_has_other_uses_keeps_its_permissions(tmp_path):
    (tmp_path / "thesis.tex").touch()
    tmp_path.chmod(0o755)
    Settings(home=tmp_path).private_file("kgmodels.sqlite")
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_mistakes_end_in_a_message(tmp_path):
    service = Service(tmp_path)
    assert "kgmodels migrate" in failure(service, "worker")
    assert "KGMODELS_MAX_K" in failure(service, "migrate", KGMODELS_MAX_K="many")
    assert "KGMODELS_DATABASE_URL" in failure(service, "migrate", KGMODELS_DATABASE_URL="what")
    assert "sqlite:///FILE" in failure(service, "migrate", KGMODELS_DATABASE_URL="sqlite://")
    assert "hunter2" not in failure(service, "migrate", KGMODELS_TOKEN="hunter2")
    with service:
        assert "--port" in failure(service, "serve", "--port", service.port)
        assert "Another" in failure(service, "serve", "--port", 0)
        assert "GPUs" in failure(service, "worker", "--device", "cuda:99")


def on_a_part_of_the_sample(folder):
    """The command, with the sample cut to a fifth, since the whole takes a minute to train."""
    folder.mkdir()
    for split in ("train", "valid", "test"):
        lines = (SAMPLE_FOLDER / f"{split}.tsv").read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if line.split(b"\t")[1] in (b"borders", b"continent")]
        (folder / f"{split}.tsv").write_bytes(b"".join(kept))
    code = (
        "import pathlib, kgmodels.sample, kgmodels_cli.main;"
        f"kgmodels.sample.SAMPLE_FOLDER = pathlib.Path({str(folder)!r});"
        "kgmodels_cli.main.app()"
    )
    return [sys.executable, "-c", code]


@pytest.mark.parametrize("size", ["part", pytest.param("whole", marks=pytest.mark.soak)])
def test_the_demo_trains_the_sample_and_its_example_works(size, tmp_path):
    service = Service(tmp_path)
    service.server = service.program("demo", "--port", service.port)
    if size == "part":
        service.server.command[: len(KGMODELS)] = on_a_part_of_the_sample(tmp_path / "sample")
    with service:
        until(lambda: re.search("Ctrl-C|Traceback|failed", service.server.output))
        example = re.search(r"curl '(.*)'", service.server.output)[1]
        best = httpx.get(example, trust_env=False).json()["predictions"][0]
        assert (best["label"], best["known"]) == ("Europe", "test")
        started = service.server.descendants()
        assert service.server.signal(signal.SIGTERM) == 0
        assert not any(process.is_running() for process in started)
