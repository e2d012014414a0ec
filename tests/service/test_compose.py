"""docker-compose.yml with no Docker engine: its commands and environments, as local processes."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.graphs import small_files
from tests.support.processes import Program, until
from tests.support.programs import require
from tests.support.servers import Postgres, Redis
from tests.support.service import Service, environment, refusal

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "with@odd/signs:#", "KGMODELS_TOKEN": "a-token-for-this-test"}


def compose_config(**variables):
    command = [require("docker-compose"), "--profile", "gpu", "config"]
    env = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = compose_config(**SECRETS)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    done = compose_config(**SECRETS | {secret: ""})
    assert done.returncode != 0
    assert secret in done.stderr


def test_only_the_api_is_published_and_every_server_has_a_health_check(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    assert services["gpu-worker"]["profiles"] == ["gpu"]


def test_workers_are_counted_in_the_environment_and_only_a_gpus_image_holds_cuda():
    services = yaml.safe_load(compose_config(**SECRETS, KGMODELS_WORKERS="3").stdout)["services"]
    assert int(services["worker"]["deploy"]["replicas"]) == 3
    built = {name: service["build"] for name, service in services.items() if "build" in service}
    assert [name for name, build in built.items() if "args" not in build] == ["gpu-worker"]


def test_its_commands_run_the_main_job(services, tmp_path):
    login = services["postgres"]["environment"]
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(login["POSTGRES_PASSWORD"], login["POSTGRES_USER"]))
        postgres.new_database(login["POSTGRES_DB"])
        redis = stack.enter_context(Redis(services["redis"]["command"][1:]))
        api = Service(tmp_path, token=SECRETS["KGMODELS_TOKEN"])
        ports = {"5432": postgres.port, "6379": redis.port, "8000": api.port}
        path = os.pathsep.join(
            map(str, (Path(sys.executable).parent, postgres.bin, os.environ["PATH"]))
        )

        def local(text):
            """All that is changed: the two host names and the three ports."""
            text = re.sub(r"\b(postgres|redis):(?=\d)", "127.0.0.1:", text)
            return re.sub(r"\b(5432|6379|8000)\b", lambda port: str(ports[port[0]]), text)

        def container(name, command=None):
            env = environment() | {"PATH": path, "XDG_DATA_HOME": str(tmp_path / "data")}
            env |= {
                key: local(value) for key, value in services[name].get("environment", {}).items()
            }
            words = map(local, command or services[name]["command"])
            program = Program(words, tmp_path / f"{name}.log", env=env, cwd=tmp_path)
            stack.callback(program.kill_all)
            return program

        def is_healthy(name):
            return (
                container(name, services[name]["healthcheck"]["test"][1:]).start().process.wait()
                == 0
            )

        assert is_healthy("postgres")
        assert is_healthy("redis")
        assert container("migrate").start().process.wait() == 0
        assert not is_healthy("worker")
        workers = [container("worker").start() for _ in range(2)]
        api.server = container("api")
        stack.enter_context(api)
        until(lambda: api.get("/api/workers")["total"] == 2)
        assert is_healthy("api")
        assert is_healthy("worker")

        refusal(api.http.get("/api/runs", headers={"Authorization": ""}), 401)
        api.upload("ring", **small_files())
        run = api.wait(api.submit("ring", dim=4, epochs=2))
        assert api.get("/predict", head="e0", relation="next")["run"] == run["id"]

        assert [program.signal(signal.SIGTERM) for program in (*workers, api.server)] == [0] * 3
        logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
        assert not any(secret in logs for secret in SECRETS.values())
