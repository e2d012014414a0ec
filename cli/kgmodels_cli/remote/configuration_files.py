"""YAML, JSON and TOML files, as plain dictionaries."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from kgmodels.errors import ConfigError


class _TextLoader(yaml.BaseLoader):
    """Every value stays text. YAML 1.1 would read 1e-3 as a word, 010 as 8 and `no` as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(key.value)
        return mapping


def _json_or_yaml(text: str) -> Any:
    """A run is known by what it holds, since it may come through a pipe."""
    with suppress(ValueError):
        if isinstance(content := json.loads(text), dict) and "dataset_version" in content:
            return content
    return yaml.load(text, _TextLoader)


def read_file(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        is_toml = file.suffix.lower() == ".toml"
        content = tomllib.loads(text) if is_toml else _json_or_yaml(text)
    except OSError as error:
        raise ConfigError(f"{file} cannot be opened: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise ConfigError(f"{file}{line} is not valid YAML: {cause}.") from None
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"{file} cannot be read: {' '.join(str(error).split())}") from None
    if not content or not isinstance(content, dict):
        raise ConfigError(
            f"{file} must hold lines such as `dim: 64`, or be named .toml and hold `dim = 64`."
        )
    return content
