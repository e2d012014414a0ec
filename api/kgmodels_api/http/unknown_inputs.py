"""Refusing the parameters and fields that FastAPI would drop without a word.

A misspelt one would otherwise give an answer that looks normal, to another question.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from fastapi import Request
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute

from kgmodels.errors import ConfigError, no_such

FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")

Schemas = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Inputs:
    """What one route takes, by name."""

    query: Schemas
    body: Schemas

    @classmethod
    def of(cls, route: APIRoute) -> Self:
        description = get_openapi(title=route.name, version="0", routes=[route])
        (operation,) = description["paths"][route.path_format].values()
        query = {
            p["name"]: p["schema"] for p in operation.get("parameters", ()) if p["in"] == "query"
        }
        body: Schemas = {}
        for content in operation.get("requestBody", {}).get("content", {}).values():
            name = content["schema"]["$ref"].rpartition("/")[2]
            body = description["components"]["schemas"][name]["properties"]
        return cls(query, body)


_inputs: dict[str, Inputs] = {}


async def refuse_unknown_inputs(request: Request) -> None:
    route = request.scope["route"]
    if route.name not in _inputs:
        _inputs[route.name] = Inputs.of(route)
    taken, in_query = _inputs[route.name], [name for name, _ in request.query_params.multi_items()]
    faults = dict(_faults("parameter", in_query, taken.query))
    faults |= _faults("field", await _body_names(request), taken.body)
    if faults:
        raise ConfigError(" ".join(faults.values()), faults)


async def _body_names(request: Request) -> list[str]:
    """FastAPI has read and parsed a body that the route declares, and the request keeps it."""
    if not request.scope["route"].body_field:
        return []
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith(FORMS):
        return [name for name, _ in (await request.form()).multi_items()]
    try:
        body = await request.json()
    except (ValueError, RuntimeError):
        return []  # The route's own validation says what is wrong with it.
    return list(body) if isinstance(body, dict) else []


def _faults(kind: str, given: Iterable[str], taken: Schemas) -> Iterator[tuple[str, str]]:
    for name, times in Counter(given).items():
        if name not in taken:
            yield name, no_such(kind, name, taken)
        elif times > 1 and not _is_list(taken[name]):
            yield name, f"{name} is given {times} times. Give it once."


def _is_list(schema: dict[str, Any]) -> bool:
    return any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))
