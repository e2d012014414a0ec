from typing import TYPE_CHECKING, Any

from kgmodels_client.records.base import Record
from kgmodels_client.records.runs import Figures, Run

if TYPE_CHECKING:
    import polars as pl


class Interval(Record):
    low: float
    high: float


class SeedGroup(Record):
    """The runs behind a mean, and the standard deviations over their seeds."""

    runs: list[int]
    valid_mrr: float | None
    test: Figures | None


class Entry(Record):
    id: int
    model: str
    recipe: str
    dim: int | None
    valid_mrr: float | None
    test: Figures | None
    interval: Interval | None
    group: SeedGroup | None
    parameter_count: int
    training_seconds: float
    device_name: str
    tags: list[str]
    notes: str
    champion: bool


class Reference(Record):
    model: str
    source: str
    url: str
    mrr: float
    mr: float | None
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


class Benchmark(Record):
    name: str
    references: list[Reference]


class Leaderboard(Record):
    items: list[Entry]
    total: int
    models: list[str]
    warning: str | None
    benchmark: Benchmark | None

    def to_frame(self) -> "pl.DataFrame":
        from kgmodels_client import frames

        return frames.of_entries(self.items)


class Setting(Record):
    name: str
    values: list[Any]


class PairedTest(Record):
    difference: float
    low: float
    high: float
    p_value: float
    significant: bool
    wins: int
    losses: int
    ties: int


class RelationGain(Record):
    relation: str
    label: str
    kind: str
    triples: int
    baseline_mrr: float
    mrr: float
    contribution: float


class Challenger(Record):
    run: int
    mrr: float
    test: PairedTest
    relations: list[RelationGain]


class Comparison(Record):
    runs: list[Run]
    settings: list[Setting]
    challengers: list[Challenger]
    untested: list[str]
