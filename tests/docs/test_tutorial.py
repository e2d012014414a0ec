"""The tutorial's commands, as written. Then the API's examples, on the service that they leave."""

import sys
from pathlib import Path

import pytest
from jsonschema_rs import validator_for
from playwright.sync_api import expect

from kgmodels_api.http import examples
from tests.browser.conftest import chromium, page, refusals  # noqa: F401
from tests.docs import tutorial
from tests.support.service import Service, environment, ok


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.fixture(scope="module")
def outputs(service, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    return tutorial.follow(Path(sys.executable), environment(url=service.url), folder)


def test_the_commands_print_what_the_tutorial_shows(outputs):
    tutorial.expect_what_it_shows(outputs)


def test_the_apis_examples_work(service, outputs):
    description = service.get("/openapi.json")
    operations = {
        operation["operationId"]: (method, path, operation)
        for path, methods in description["paths"].items()
        for method, operation in methods.items()
    }
    assert {*examples.REQUESTS, *examples.OWN_PARAMETERS} <= operations.keys()
    ok(service.http.post("/api/runs/1/discoveries", json={}))
    # Last, since the next run would make a new version of these, which runs 1 and 2 are not of.
    for name in ("change_facts", "review_facts"):
        operations[name] = operations.pop(name)
    for method, path, operation in operations.values():
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        if method != "get" and (not content or path.endswith("preview")):
            continue
        values = {
            p["name"]: p["example"] for p in operation.get("parameters", ()) if "example" in p
        }
        if operation["operationId"] == "report_run":  # Only a self-reported run takes reports.
            (tracked,) = examples.REQUESTS["track_run"].values()
            values["id"] = ok(service.http.post("/api/runs/track", json=tracked))["id"]
        query = {name: value for name, value in values.items() if f"{{{name}}}" not in path}
        for body in content["examples"].values() if content else [{}]:
            url = path.format(**values)
            answer = service.http.request(method, url, params=query, json=body.get("value"))
            assert answer.is_success, f"{method} {url}: {answer.text}"
    for name, example in examples.ANSWERS.items():
        validator_for({"$ref": f"#/components/schemas/{name}", **description}).validate(example)


def test_the_reference_opens_and_asks_with_no_request_to_another_host(page, outputs):  # noqa: F811
    page.goto("/docs")
    predict = page.locator("#operations-predictions-predict")
    predict.get_by_role("button", name="get /predict").first.click()
    predict.get_by_role("button", name="Execute").click()
    expect(predict.locator(".live-responses-table")).to_contain_text('"predictions"')
    expect(page.get_by_role("button", name="Authorize", exact=True)).to_be_visible()
