"""Derive the client's metadata from the whole project's."""

import re
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

ONLY_FOR_THE_SERVICE = {
    *("alembic", "celery", "fastapi", "gensim", "numba", "optuna", "prometheus-client"),
    *("psycopg", "pydantic-settings", "python-multipart", "sqlalchemy", "torch", "uvicorn"),
}


class ClientHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        source = Path(self.root).parent / "pyproject.toml"
        whole = tomllib.loads(source.read_text(encoding="utf-8"))["project"]
        metadata |= {name: whole[name] for name in ("license", "requires-python", "scripts")}
        metadata["version"] = f"{whole['version']}+client"
        metadata["dependencies"] = [
            requirement
            for requirement in whole["dependencies"]
            if re.split(r"[^\w.-]", requirement)[0] not in ONLY_FOR_THE_SERVICE
        ]
