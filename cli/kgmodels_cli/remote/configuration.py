"""A run or a sweep as it is asked for: in a YAML or TOML file, as key=value, and by options."""

import json
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from kgmodels.errors import ConfigError

ASSIGNMENT = re.compile(r"([A-Za-z_][\w-]*)=(.*)", re.DOTALL)
RANGE = re.compile(r"(.+?)\.\.(.+?)(:log)?")
WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
# A dataset may be called 1e3, and a tag 1.10.
TEXT_FIELDS = ("dataset", "name", "notes", "recipe", "tags")
NAME_LISTS = ("rank_among",)
"""Settings that hold the names of entities, which may look like numbers or have commas."""
SIGNS_OF_A_RUN = {"id", "status", "dataset", "dataset_version", "model", "recipe", "config"}


def read_request(
    file: Path | None, words: Iterable[str], fields: Collection[str], **options: object
) -> dict[str, Any]:
    """The request's own `fields`, and under `config` every other key, as a setting.

    Options outrank words, and words the file. Where `space` is a field, a word may give a setting
    several values or a range.
    """
    request: dict[str, Any] = {"config": {}}
    if file:
        _take_file(request, file, fields)
    given = {name: value for name, value in options.items() if value not in (None, [])}
    for name, value in _assignments(words).items():
        if name in fields:
            request[name] = _field(name, value)
        else:
            _take_word(request, name, value, may_search="space" in fields)
    request |= {name: _field(name, value) for name, value in given.items()}
    return {name: value for name, value in request.items() if value is not None}


def typed(value: Any) -> Any:
    """One reading of numbers, flags and lists, wherever they are written."""
    if value is None:
        return None
    if isinstance(value, Mapping):
        return {name: typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    text = str(value).strip()
    if "," in text or (text.startswith("[") and text.endswith("]")):
        return [typed(item) for item in _items(text)]
    for number in (int, float):
        with suppress(ValueError, OverflowError):
            if math.isfinite(found := number(text)):
                return found
    return WORDS.get(text.lower(), text)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.strip("[]").split(",") if item.strip()]


def _setting(name: str, value: Any) -> Any:
    if name not in NAME_LISTS or typed(value) is None:
        return typed(value)
    if isinstance(value, list):
        return [str(item) for item in value]
    with suppress(ValueError):
        if isinstance(names := json.loads(str(value)), list):
            return [str(item) for item in names]
    return _items(str(value))


def _field(name: str, value: Any) -> Any:
    if name == "tags":
        return value if isinstance(value, list) else _items(str(value))
    if name == "space" and (space := _section(name, value)) is not None:
        return {setting: _dimension(values) for setting, values in space.items()}
    return (str(value) or None) if name in TEXT_FIELDS else typed(value)


def _section(name: str, value: Any) -> dict[str, Any] | None:
    if isinstance(value, dict):
        return value
    if typed(value) is not None:
        raise ConfigError(f"`{name}` must hold settings by name, not {value!r}.")
    return None


def _dimension(values: Any) -> Any:
    if isinstance(values, str) and (ends := RANGE.fullmatch(values)):
        return {"low": typed(ends[1]), "high": typed(ends[2]), "log": bool(ends[3])}
    return typed(values)


def _assignments(words: Iterable[str]) -> dict[str, str]:
    found = {}
    for word in words:
        if not (match := ASSIGNMENT.fullmatch(word)):
            raise ConfigError(f"{word!r} is not of the form key=value, as dim=64 is.")
        found[match[1]] = match[2]
    return found


def _take_word(request: dict[str, Any], name: str, text: str, may_search: bool) -> None:
    value = _dimension(text)
    searched = may_search and isinstance(value, list | dict) and not text.startswith("[")
    request["config"].pop(name, None)
    space = request.get("space") or {}
    space.pop(name, None)
    if searched and name not in NAME_LISTS:
        request["space"] = space | {name: value}
    else:
        request["config"][name] = _setting(name, text)


def _take_file(request: dict[str, Any], file: Path, fields: Collection[str]) -> None:
    from kgmodels_cli.remote.configuration_files import read_file

    content = read_file(file)
    if content.keys() >= SIGNS_OF_A_RUN:
        content = _repeating(content, file)
    settings = _section("config", content.pop("config", "")) or {}
    for name, value in content.items():
        if name in settings:
            raise ConfigError(f"{file} sets {name} twice: under `config` and outside it.")
        if name not in fields:
            settings[name] = value
        else:
            request[name] = _field(name, value)
    request["config"] = {name: _setting(name, value) for name, value in settings.items()}
    # A path is relative to the file that names it.
    dataset = request.get("dataset")
    if dataset and file.parent != Path() and os.path.lexists(file.parent / dataset):
        request["dataset"] = str(file.parent / dataset)


def _repeating(run: dict[str, Any], file: Path) -> dict[str, Any]:
    """The request for a run like the one that `runs show --json` printed."""
    origin, unused = run.get("origin", "trained"), run.get("unused_settings", ())
    if origin != "trained" and (origin != "published" or unused):
        raise ConfigError(f"The run in {file} was trained elsewhere, and cannot be repeated here.")
    settings = _section("config", run["config"]) or {}
    return {
        **{name: run[name] for name in ("model", "recipe", "device") if run.get(name)},
        **(
            {"start_from": start}
            if (start := run.get("first_start", run.get("start_from")))
            else {}
        ),
        "dataset": f"{run['dataset']}@{run['dataset_version']}",
        "config": {name: value for name, value in settings.items() if name not in unused},
    }
