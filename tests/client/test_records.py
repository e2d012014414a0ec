"""The client against the OpenAPI description."""

import re
from pathlib import Path

import pytest

import kgmodels_client
from kgmodels_api.app import create_app
from kgmodels_store.settings import Settings
from scripts import client_schemas

NOT_FOR_RESEARCHERS = {"/healthz", "/readyz", "/metrics"}
ONLY_FOR_THE_BROWSER = {"/api/activity/people", "/api/discoveries/{}/facts", "/api/sweeps/preview"}


@pytest.fixture(scope="module")
def description(tmp_path_factory):
    return create_app(Settings(home=tmp_path_factory.mktemp("home"))).openapi()


def test_the_clients_schemas_are_current():
    written = client_schemas.MODULE.read_text(encoding="utf-8")
    assert written == client_schemas.schemas_module(), "Run `make schemas`."


def test_the_client_has_every_route_and_no_other(description):
    source = "".join(path.read_text() for path in Path(kgmodels_client.__path__[0]).glob("*.py"))
    used = set(re.findall(r'"(/(?:api/|predict|query)[^"]*)"', source))
    offered = {re.sub(r"{\w+}", "{}", path) for path in description["paths"]}
    assert used == offered - NOT_FOR_RESEARCHERS - ONLY_FOR_THE_BROWSER


def test_every_list_takes_the_paging_that_the_client_sends(description):
    for path, operations in description["paths"].items():
        get = operations.get("get")
        if get and "/Page_" in str(get["responses"]["200"]) and not path.endswith("/log"):
            assert {"limit", "offset"} <= {part["name"] for part in get["parameters"]}, path
