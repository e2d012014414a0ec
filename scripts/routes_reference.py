"""Write docs/routes.md from the API's OpenAPI description: `make routes`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kgmodels_api.app import create_app
from kgmodels_store.settings import Settings

PAGE = Path(__file__).parents[1] / "docs" / "routes.md"
INTRODUCTION = """\
# Routes

<!-- Generated from the OpenAPI description by `make routes`. Edit the API, not this. -->

Each route's parameters and body fields stand in parentheses. [api.md](api.md) has the conventions,
and a running service's page `/docs` describes every field and answer.
"""
PAGING = ["offset", "limit"]


def reference() -> str:
    description = create_app(Settings()).openapi()
    sections: dict[str, list[str]] = {}
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            inputs = list(_inputs(operation, description["components"]["schemas"]))
            line = f"- `{method.upper()} {path}`{_listed(inputs)}: {_summary(operation)}"
            sections.setdefault(operation["tags"][0], []).append(line)
    parts = (f"## {tag.capitalize()}\n\n" + "\n".join(lines) for tag, lines in sections.items())
    return "\n".join([INTRODUCTION, *(f"{part}\n" for part in parts)])


def _inputs(operation: dict[str, Any], schemas: dict[str, Any]) -> Iterator[str]:
    yield from (each["name"] for each in operation.get("parameters", ()) if each["in"] == "query")
    for content in operation.get("requestBody", {}).get("content", {}).values():
        yield from schemas[content["schema"]["$ref"].rpartition("/")[2]]["properties"]


def _listed(inputs: list[str]) -> str:
    own = inputs[: -len(PAGING)] if inputs[-len(PAGING) :] == PAGING else inputs
    return f" ({', '.join(f'`{name}`' for name in own)})" if own else ""


def _summary(operation: dict[str, Any]) -> str:
    """A docstring's first paragraph, or else the function's name."""
    text = operation.get("description") or f"{operation['summary'].capitalize()}."
    return " ".join(text.partition("\n\n")[0].split())


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
