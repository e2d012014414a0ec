"""The tutorial's commands, as written. Then the API's examples, on the service that they leave."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema_rs import validator_for
from playwright.sync_api import expect

from kgmodels_api.http import examples
from tests.browser.conftest import chromium, page, refusals  # noqa: F401
from tests.docs.pages import blocks
from tests.support.service import Service, environment, ok

STEPS = blocks("tutorial.md", "sh", "python", "text")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    assert STEPS[0] == ("sh", "kgmodels serve\n")
    with Service(tmp_path_factory.mktemp("service")) as service:
        yield service


@pytest.fixture(scope="module")
def outputs(service, tmp_path_factory):
    """What each later block printed. A `text` block gets the output of the one before it."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"env": environment(url=service.url) | {"PATH": path}, "text": True}
    folder, printed = tmp_path_factory.mktemp("tutorial"), []
    for language, text in STEPS[1:]:
        if language != "text":
            command = ["sh", "-ec", text] if language == "sh" else [sys.executable, "-c", text]
            done = subprocess.run(command, cwd=folder, capture_output=True, **options)
            assert done.returncode == 0, text + done.stderr
        printed.append(done.stdout)
    return printed


def words(line):
    """Figures differ between machines."""
    return re.sub(r"[-+]?[\d.,]*\d(e-\d+)?%?", "#", line).split()


def test_the_commands_print_what_the_tutorial_shows(outputs):
    for (language, text), output in zip(STEPS[1:], outputs, strict=True):
        if language == "text":
            assert words(text.splitlines()[0]) in map(words, output.splitlines())
    assert re.search(r"\n    Austin .*->.*its rule holds", "".join(outputs))
    assert outputs[-1].splitlines()[-1] == "United_States"


def test_the_apis_examples_work(service, outputs):
    description = service.get("/openapi.json")
    operations = {
        operation["operationId"]: (method, path, operation)
        for path, methods in description["paths"].items()
        for method, operation in methods.items()
    }
    assert {*examples.REQUESTS, *examples.OWN_PARAMETERS} <= operations.keys()
    ok(service.http.post("/api/runs/1/discoveries", json={}))
    for method, path, operation in operations.values():
        content = operation.get("requestBody", {}).get("content", {}).get("application/json")
        if method != "get" and (not content or path.endswith("preview")):
            continue
        values = {
            p["name"]: p["example"] for p in operation.get("parameters", ()) if "example" in p
        }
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
