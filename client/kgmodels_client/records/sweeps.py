from datetime import datetime
from typing import Any, Literal

from kgmodels_client.records.base import Record
from kgmodels_client.records.runs import Device, Figures, Status

Sampler = Literal["tpe", "random", "grid"]


class Range(Record):
    low: int | float
    high: int | float
    log: bool = False


Space = dict[str, Range | list[Any]]


class SweepPlan(Record):
    model: str | list[str]
    recipe: str
    config: dict[str, Any]
    space: Space | None
    seeds: int | list[int] | None
    sampler: Sampler
    sampler_seed: int
    trials: int | None
    seconds: float | None
    prune: bool


class Trial(Record):
    id: int
    """The trial's run."""
    number: int
    model: str
    params: dict[str, Any]
    seed: int
    status: Status
    pruned: bool
    epoch: int
    valid_mrr: float | None
    training_seconds: float


class Configuration(Record):
    """The succeeded trials that differ only by seed: their means and standard deviations."""

    model: str
    params: dict[str, Any]
    runs: list[int]
    deleted_runs: int
    """Seeds that count in the figures, but whose run is gone."""
    valid_mrr: float | None
    valid_mrr_deviation: float | None
    test: Figures | None
    test_deviation: Figures | None


class Counts(Record):
    queued: int
    running: int
    succeeded: int
    pruned: int
    failed: int
    cancelled: int

    def __str__(self) -> str:
        return ", ".join(f"{count} {outcome}" for outcome, count in self if count) or "no trials"


class Importance(Record):
    setting: str
    share: float


class Sweep(Record):
    id: int
    name: str
    dataset_id: int
    dataset: str
    dataset_version: int
    plan: SweepPlan
    spaces: dict[str, Space]
    device: Device
    tags: list[str]

    status: Literal["running", "succeeded", "failed", "cancelled"]
    error: str | None
    trials: int
    counts: Counts
    progress: float
    epochs: int
    best: Configuration | None

    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.status != "running"
