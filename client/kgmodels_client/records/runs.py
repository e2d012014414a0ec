from datetime import datetime
from typing import Any, Literal

from kgmodels_client.records.base import HeldOut, Record

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Device = Literal["auto", "cpu", "cuda"]
Phase = Literal["preparing", "training", "reranking", "evaluating", "saving"]
Failure = Literal["diverged", "refused", "out_of_memory", "disk_full", "killed", "hung", "crashed"]


class Figures(Record):
    mrr: float
    mr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


class Sides(Record):
    both: Figures
    head: Figures
    tail: Figures


class Metrics(Record):
    filtered: Sides
    raw: Sides


class Run(Record):
    id: int
    dataset_id: int
    dataset: str
    dataset_version: int
    model: str
    recipe: str
    overrides: dict[str, Any]
    config: dict[str, Any]
    device: Device
    extends: int | None
    start_from: int | None
    sweep_id: int | None
    trial: int | None
    tags: list[str]
    notes: str
    aliases: list[str]

    status: Status
    pruned: bool
    waiting_for: str | None
    cancel_requested: bool
    attempt: int
    worker: str | None
    phase: Phase | None
    epoch: int
    progress: float
    failure: Failure | None
    error: str | None
    log_tail: list[str]

    metrics: dict[HeldOut, Metrics] | None
    best_epoch: int | None
    training_seconds: float
    inherited_seconds: float
    """The part of `training_seconds` that went into the runs that this one is built on."""
    parameter_count: int | None
    device_name: str | None
    versions: dict[str, str] | None

    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def outcome(self) -> str:
        """The status, or `pruned` for a trial that its sweep has stopped."""
        return "pruned" if self.pruned else self.status

    @property
    def valid(self) -> Figures | None:
        """Filtered, over both sides. None until the run has succeeded, or if the split is empty."""
        return self._headline("valid")

    @property
    def test(self) -> Figures | None:
        """As `valid`, on the test split."""
        return self._headline("test")

    def _headline(self, split: HeldOut) -> Figures | None:
        metrics = (self.metrics or {}).get(split)
        return metrics.filtered.both if metrics else None


class Epoch(Record):
    epoch: int
    loss: float
    seconds: float
    valid: Figures | None
    improved: bool


class LogLine(Record):
    number: int
    at: datetime
    text: str


class KindResult(Record):
    kind: Literal["1-1", "1-N", "N-1", "N-N"]
    triples: int
    metrics: Metrics


class RelationResult(KindResult):
    relation: str


class Results(Record):
    triples: int
    unseen: int
    per_kind: list[KindResult]
    per_relation: list[RelationResult]


class Alias(Record):
    name: str
    dataset_id: int
    dataset_version: int
    run_id: int


class AliasMove(Record):
    run_id: int | None
    """None when the alias was removed."""
    at: datetime
