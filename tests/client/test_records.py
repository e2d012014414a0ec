"""The client against the OpenAPI description. A failure here names what to mirror in it."""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest

import kgmodels_client
from kgmodels_api.app import create_app
from kgmodels_client import records
from kgmodels_client.records.base import Record
from kgmodels_store.settings import Settings

NOT_FOR_RESEARCHERS = {"/healthz", "/readyz", "/metrics"}
ONLY_FOR_THE_BROWSER = {"/api/discoveries/{}/facts", "/api/sweeps/preview"}


def every_record():
    for module in pkgutil.iter_modules(records.__path__):
        members = vars(importlib.import_module(f"{records.__name__}.{module.name}")).values()
        yield from (m for m in members if isinstance(m, type) and issubclass(m, Record))


def shape(schema, definitions):
    """A schema's types, with nothing of its wording or its limits."""
    if "$ref" in schema:
        return shape(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return sorted((shape(choice, definitions) for choice in choices), key=str)
    if "properties" in schema:
        return {name: shape(part, definitions) for name, part in schema["properties"].items()}
    if "enum" in schema:
        return sorted(schema["enum"])
    parts = [schema.get(key) for key in ("items", "additionalProperties", "propertyNames")]
    inner = [
        shape(p, definitions) for p in parts + schema.get("prefixItems", []) if type(p) is dict
    ]
    return schema.get("type"), schema.get("format"), inner


@pytest.fixture(scope="module")
def description(tmp_path_factory):
    return create_app(Settings(home=tmp_path_factory.mktemp("home"))).openapi()


@pytest.mark.parametrize(
    "record",
    sorted(
        {r for r in every_record() if r.__name__ not in ("Record", "GraphSummary", "Answer")},
        key=str,
    ),
    ids=lambda record: record.__name__,
)
def test_a_record_has_the_fields_and_types_of_its_schema(record, description):
    schemas, own = description["components"]["schemas"], record.model_json_schema()
    mine = shape(own, own.get("$defs"))
    namesakes = [shape(s, schemas) for s in schemas.values() if s["title"] == record.__name__]
    assert mine == max(namesakes, key=lambda theirs: len(theirs.keys() & mine.keys()))


def test_the_client_has_every_route_and_no_other(description):
    source = "".join(path.read_text() for path in Path(kgmodels_client.__path__[0]).glob("*.py"))
    used = set(re.findall(r'"(/(?:api/|predict)[^"]*)"', source))
    offered = {re.sub(r"{\w+}", "{}", path) for path in description["paths"]}
    assert used == offered - NOT_FOR_RESEARCHERS - ONLY_FOR_THE_BROWSER


def test_every_list_takes_the_paging_that_the_client_sends(description):
    for path, operations in description["paths"].items():
        get = operations.get("get")
        if get and "/Page_" in str(get["responses"]["200"]) and not path.endswith("/log"):
            assert {"limit", "offset"} <= {part["name"] for part in get["parameters"]}, path
