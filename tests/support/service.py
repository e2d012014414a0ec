"""The real service, in its own processes, for tests and benchmarks.

with Service(folder) as service:
    service.upload("countries")
    run = service.wait(service.submit("countries", "complex", epochs=2))
    service.http.get("/predict", params={"head": "France", "relation": "borders"})
"""

import os
import signal
import sys
from functools import cached_property
from pathlib import Path

import httpx

from kgmodels.sample import SAMPLE_FOLDER
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.processes import Program, free_port, until

KGMODELS = [sys.executable, "-m", "kgmodels_cli"]
ENDED = ("succeeded", "failed", "cancelled")


def ok(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


def refusal(response, status):
    assert response.status_code == status, f"{response.status_code}: {response.text}"
    return response.json()["detail"]


def environment(**settings):
    """This process's environment, with exactly these KGMODELS_ settings."""
    ambient = {k: v for k, v in os.environ.items() if not k.startswith("KGMODELS_")}
    return ambient | {f"KGMODELS_{name.upper()}": str(value) for name, value in settings.items()}


class Service:
    """`kgmodels serve`. Keywords are settings: `database_url=...`, `lease_seconds=3`."""

    def __init__(self, folder: Path, *, workers=1, **settings):
        self.folder, self.port = folder, free_port()
        self.settings = {"home": folder / "home", **settings}
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        if "token" in settings:
            self.http.headers["Authorization"] = f"Bearer {settings['token']}"
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.environment = environment(**self.settings) | {"TMPDIR": str(folder / "tmp")}
        self._programs = []
        self.server = self.program("serve", "--port", self.port, "--workers", workers)

    def program(self, *arguments, **environment):
        """Another `kgmodels` command on the same data, not yet started. It ends with this."""
        log = self.folder / f"{len(self._programs)}-{arguments[0]}.log"
        command, env = [*KGMODELS, *arguments], self.environment | environment
        self._programs.append(Program(command, log, env=env, cwd=self.folder))
        return self._programs[-1]

    def start(self):
        self.server.start()
        until(self._answers)
        return self

    def stop(self):
        """Ctrl-C."""
        assert self.server.signal(signal.SIGINT) == 0, self.server.output

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__(True)
            raise

    def __exit__(self, failed=None, *_):
        for program in self._programs:
            program.kill_all()
            if failed and program.process:
                print(f"--- {program.log.name}\n{program.output[-5000:]}")
        self.http.close()
        if "database" in vars(self):
            self.database.close()

    @cached_property
    def database(self):
        return Database(Settings(**{"database_url": None, **self.settings}))

    def upload(self, name, folder=SAMPLE_FOLDER, **parts):
        """Upload the files in `folder`, or else `parts`: each a path, text or bytes."""
        return ok(self.try_upload(name, folder, **parts))

    def try_upload(self, name, folder=SAMPLE_FOLDER, **parts):
        names = ("train", "valid", "test", "entities")
        parts = parts or {part: path for part in names for path in folder.glob(f"{part}.*")}
        files = {
            part: (data.name, data.read_bytes())
            if isinstance(data, Path)
            else (f"{part}.tsv", data)
            for part, data in parts.items()
        }
        return self.http.post("/api/datasets", data={"name": name}, files=files)

    def submit(self, dataset, model="complex", recipe="default", **config):
        """Queue a run, and return its id. A confidence takes seconds, so it must be asked for."""
        config = {"confidence": False} | config
        body = {"dataset": dataset, "model": model, "recipe": recipe, "config": config}
        return ok(self.http.post("/api/runs", json=body))["id"]

    def get(self, path, **params):
        return ok(self.http.get(path, params=params))

    def run(self, run_id):
        return self.get(f"/api/runs/{run_id}")

    def wait(self, run_id, status="succeeded", seconds=400):
        """The run, once it has ended, which must be with this status."""
        run = self.wait_until(run_id, lambda run: run["status"] in ENDED, seconds)
        assert run["status"] == status, "\n".join(self.log(run_id))
        return run

    def wait_until(self, run_id, condition, seconds=400):
        """The run, as soon as `condition(run)` holds."""

        def look():
            run = self.run(run_id)
            if condition(run):
                return run
            assert "This worker cannot train" not in self.server.output, self.server.output
            assert run["status"] not in ENDED, "\n".join(self.log(run_id))
            return None

        return until(look, seconds, pause=0.1)

    def log(self, run_id):
        lines, path = [], f"/api/runs/{run_id}/log"
        while page := self.get(path, after=len(lines), limit=1000)["items"]:
            lines += [line["text"] for line in page]
        return lines

    def _answers(self):
        assert self.server.running, self.server.output
        try:
            return self.http.get("/healthz").is_success
        except httpx.TransportError:
            return False
