import re
import stat
import subprocess
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from kgmodels_api.app import create_app
from kgmodels_migrations import schema
from kgmodels_store import tokens
from kgmodels_store.settings import Settings
from kgmodels_store.storage.database import Database
from tests.support.service import Service, ok, refusal


def command(service, *arguments):
    program = service.program(*arguments)
    done = subprocess.run(program.command, **program.options, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("local"), workers=0) as service:
        yield service


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    service = Service(tmp_path_factory.mktemp("public"), workers=0)
    service.server.command += ["--host", "0.0.0.0"]
    with service:
        yield service


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example:8000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
    ],
)
def test_on_loopback_only_host_and_origin_are_checked(local, headers, status):
    assert local.http.get("/api/runs", headers=headers).status_code == status


def test_a_token_that_is_sent_is_checked_though_none_is_required(local):
    refusal(local.http.get("/api/runs", headers=bearer("wrong")), 401)
    ok(local.http.get("/api/runs", headers={"Authorization": "Basic b2YgYSBwcm94eQ=="}))


@pytest.mark.parametrize("turned_off", [False, True])
def test_on_loopback_tokens_are_required_from_the_first_one_on(tmp_path, turned_off):
    chosen = {"require_token": False} if turned_off else {}
    settings = Settings(home=tmp_path, database_url=None, broker_url=None, **chosen)
    with closing(Database(settings)) as database:
        schema.upgrade(database)
        with TestClient(create_app(settings), "http://127.0.0.1") as http:
            ok(http.get("/api/runs"))
            with database.write() as session:
                reader = bearer(tokens.create(session, "dashboard", can_write=False))
            ok(http.get("/api/runs", headers=reader))
            assert "read-only" in refusal(http.delete("/api/runs/1", headers=reader), 403)
            assert "two of" in refusal(http.post("/predict", json={}, headers=reader), 422)
            without = [http.get("/api/runs").status_code]
            with database.write() as session:
                tokens.revoke(session, 1)
            refusal(http.get("/api/runs", headers=reader), 401)
            without.append(http.get("/api/runs").status_code)
            assert without == [200 if turned_off else 401] * 2
            ok(http.get("/healthz"))


def test_the_data_folder_is_private(local):
    home = local.settings["home"]
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert {
        stat.S_IMODE(path.stat().st_mode)
        for path in home.glob("kgmodels.sqlite*")
        if path.suffix != ".lock"
    } == {0o600}


def test_on_another_address_every_route_but_the_health_checks_needs_a_token(public):
    for path, operations in public.get("/openapi.json")["paths"].items():
        for method in operations:
            for headers in ({}, bearer("wrong")):
                status = public.http.request(method, path, headers=headers).status_code
                assert status == (200 if path in ("/healthz", "/readyz") else 401), path


def test_the_first_start_shows_a_token_that_is_stored_only_as_a_digest(public):
    token = re.search(r"kgm_\S+", public.server.output)[0]
    ok(public.http.get("/api/runs", headers=bearer(token) | {"Host": "gpu-box.example"}))
    refusal(
        public.http.get("/api/runs", headers=bearer(token) | {"Origin": "http://other.example"}),
        403,
    )
    assert not any(
        token.encode() in path.read_bytes() for path in public.settings["home"].iterdir()
    )
    shown = public.server.output.count("kgm_")
    public.stop()
    public.start()
    ok(public.http.get("/api/runs", headers=bearer(token)))
    assert public.server.output.count("kgm_") == shown


def test_a_read_only_token_only_reads_until_it_is_revoked(public):
    token = command(public, "token", "create", "dashboard", "--read-only")
    ok(public.http.get("/api/runs", headers=bearer(token)))
    assert "read-only" in refusal(public.http.delete("/api/runs/1", headers=bearer(token)), 403)
    listed = command(public, "token", "list")
    assert token not in listed
    command(public, "token", "revoke", re.search(r"^(\d+)\tread-only.*dashboard", listed, re.M)[1])
    refusal(public.http.get("/api/runs", headers=bearer(token)), 401)
