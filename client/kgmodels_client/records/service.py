from datetime import datetime
from typing import Any

from kgmodels_client.records.base import Record


class Recipe(Record):
    name: str
    description: str


class Model(Record):
    name: str
    title: str
    summary: str
    paper: str
    default: bool
    recipes: list[Recipe]
    config_schema: dict[str, Any]


class Worker(Record):
    name: str
    host: str
    pid: int
    device: str
    device_note: str | None
    memory_bytes: int
    gpu_memory_bytes: int | None
    models: list[str]
    alive: bool
    run_id: int | None
    discovery_id: int | None
    started_at: datetime
    seen_at: datetime
