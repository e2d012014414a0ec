from datetime import datetime
from typing import Literal

from kgmodels_client.records.base import Record, Split

EchoKind = Literal["symmetric", "inverse", "duplicate"]


class TripleCounts(Record):
    train: int
    valid: int
    test: int


class GraphSummary(Record):
    entities: int
    relations: int
    described: int
    triples: TripleCounts
    notes: list[str]
    """What reading the files dropped, merged or decided."""
    held_out: list[str]
    warning: str | None
    """Set if train gives much of test away."""


class Dataset(GraphSummary):
    id: int
    name: str
    version: int
    parent_version: int | None
    fingerprint: str
    created_at: datetime

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


class FilePreview(Record):
    split: Split
    name: str
    format: str
    columns: list[str]
    rows: int
    first_rows: list[tuple[str, str, str]]


class Preview(GraphSummary):
    files: list[FilePreview]
    relation_ids: list[str]


class NamedBenchmark(Record):
    name: str
    title: str
    credit: str


class Shared(Record):
    valid_in_train: int
    test_in_train: int
    valid_in_test: int


class Unseen(Record):
    entities: int
    valid: int
    test: int


class Echo(Record):
    kind: EchoKind
    relation: str
    other: str
    confidence: float
    given_away: int


class Audit(Record):
    shared: Shared
    unseen: Unseen
    relations: dict[EchoKind, int]
    echoes: list[Echo]
    given_away: dict[EchoKind, float]
    given_away_share: float
    leaky: bool
    warning: str | None


class Name(Record):
    id: str
    label: str
    description: str


class Matches(Record):
    items: list[Name]


class Hub(Record):
    entity: Name
    degree: int


class DegreeBin(Record):
    low: int
    high: int
    entities: int


class RelationCounts(Record):
    relation: str
    label: str
    kind: str
    triples: TripleCounts


class Statistics(Record):
    relations: list[RelationCounts]
    degrees: list[DegreeBin]
    median_degree: float
    hubs: list[Hub]
