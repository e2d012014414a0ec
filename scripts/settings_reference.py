"""Write docs/settings.md from the configuration schemas: `make settings`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kgmodels.catalogue import catalogue
from kgmodels.config import RunConfig
from kgmodels.sweeps.plan import SweepPlan

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

<!-- Generated from the configuration schemas by `make settings`. Edit those, not this. -->

Give a setting as `key=value` on the [command line](cli.md), as a keyword in Python, or under
`config` over HTTP. The defaults below hold only where a run's [recipe](models.md#recipes) is
silent. [operations.md](operations.md#settings) has the settings of the service itself.
"""
# Bounds beyond this only keep numbers within their machine types.
LARGEST_SHOWN = 10**9
KINDS = {"integer": "integer", "number": "number", "string": "text", "object": "mapping"}
SIGNS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def reference() -> str:
    return "\n".join([INTRODUCTION, *_run_sections(), *_section("Sweeps", SweepPlan, {})])


def _run_sections() -> Iterator[str]:
    """A section per group of models, of the settings that those have and their parents lack."""
    classes = {name: entry.config_class for name, entry in catalogue().items()}
    users: dict[type[RunConfig], list[str]] = {}
    for name, own in classes.items():
        for family in reversed(own.__mro__):
            if issubclass(family, RunConfig):
                users.setdefault(family, []).append(name)
    for family in sorted(users, key=lambda family: -len(users[family])):
        others = [name for name in classes if name not in users[family]]
        if not others:
            title = "Every model"
        elif len(others) < len(users[family]):
            title = f"Every model but {_listed(others)}"
        else:
            title = _listed(users[family])
        parents = [base for base in family.__bases__ if issubclass(base, RunConfig)]
        inherited = {k: v for base in parents for k, v in _properties(base).items()}
        yield from _section(title, family, inherited)


def _section(title: str, model: type[BaseModel], inherited: dict[str, Any]) -> Iterator[str]:
    own = {name: s for name, s in _properties(model).items() if s != inherited.get(name)}
    if not own:
        return
    yield from (f"## {title}", "", "| Setting | Values | Default | Meaning |", "|---|---|---|---|")
    for name, schema in own.items():
        default = _literal(schema["default"]) if "default" in schema else "required"
        meaning = " ".join(schema.get("description", "").split()).replace("|", "\\|")
        yield f"| `{name}` | {_values(schema)} | {default} | {meaning} |"
    yield ""


def _properties(model: type[BaseModel]) -> dict[str, Any]:
    return dict(model.model_json_schema()["properties"])


def _values(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return "; or ".join(_values(choice) for choice in schema["anyOf"])
    if "enum" in schema:
        return ", ".join(map(_literal, schema["enum"]))
    kind = schema.get("type", "object")
    if kind == "array":
        return f"list, each {_values(schema['items'])}"
    if kind in ("boolean", "null"):
        return "`true`, `false`" if kind == "boolean" else "`null`"
    bounds = [
        f"{sign} {schema[name]:,g}"
        for name, sign in SIGNS.items()
        if name in schema and schema[name] < LARGEST_SHOWN
    ]
    return f"{KINDS[kind]} {' and '.join(bounds)}".strip()


def _literal(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
