"""What the OpenAPI description says beyond the routes: a first path, examples, and the token."""

from functools import cache
from typing import Any

from fastapi import FastAPI

from kgmodels_api.http import examples

INTRODUCTION = """
Upload a graph with `POST /api/datasets`, train on it with `POST /api/runs`, and once the run has
succeeded, ask `GET /predict`. The examples suit the graph that `kgmodels demo` loads.

Lists take `limit` and `offset`. An error's `detail` names the cause and the remedy.
"""
TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed once any token has been made, and on any but a loopback address.",
}


def enrich(app: FastAPI) -> None:
    of_routes = app.openapi
    app.openapi = cache(lambda: _enriched(of_routes()))  # type: ignore[method-assign]


def _enriched(description: dict[str, Any]) -> dict[str, Any]:
    description["info"]["description"] = INTRODUCTION.strip()
    description["components"]["securitySchemes"] = {"token": TOKEN}
    description["security"] = [{}, {"token": []}]
    for name, schema in description["components"]["schemas"].items():
        if name in examples.ANSWERS:
            schema["examples"] = [examples.ANSWERS[name]]
    for operations in description["paths"].values():
        for operation in operations.values():
            _add_examples(operation)
    return description


def _add_examples(operation: dict[str, Any]) -> None:
    own = examples.OWN_PARAMETERS.get(operation["operationId"], {})
    for parameter in operation.get("parameters", ()):
        known = examples.PARAMETERS | own if parameter["required"] else own
        if parameter["name"] in known:
            parameter["example"] = known[parameter["name"]]
    if bodies := examples.REQUESTS.get(operation["operationId"]):
        content = operation["requestBody"]["content"]["application/json"]
        content["examples"] = {title: {"value": body} for title, body in bodies.items()}
