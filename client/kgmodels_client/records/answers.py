from datetime import datetime
from typing import TYPE_CHECKING, Literal

from kgmodels_client.records.base import Record, Split

if TYPE_CHECKING:
    import polars as pl


class Atom(Record):
    relation: str
    inverse: bool


class Rule(Record):
    body: list[Atom]
    relation: str
    inverse: bool
    holds: int
    applies: int
    confidence: float


class Step(Record):
    head: str
    head_label: str
    relation: str
    tail: str
    tail_label: str
    inverse: bool
    """Whether the path crosses this triple from its tail to its head."""


class Path(Record):
    steps: list[Step]
    rule: Rule

    def __str__(self) -> str:
        first = self.steps[0]
        hops = (
            f"<-{step.relation}- {step.head_label}"
            if step.inverse
            else f"-{step.relation}-> {step.tail_label}"
            for step in self.steps
        )
        return " ".join([first.tail_label if first.inverse else first.head_label, *hops])


class Prediction(Record):
    entity: str
    label: str
    score: float
    known: Split | None
    confidence: float | None = None
    paths: list[Path] | None = None
    note: str | None = None


class Answer(Record):
    run: int
    dataset: str
    dataset_version: int
    chosen_by: Literal["id", "alias", "champion", "leader"]


class Predictions(Answer):
    predictions: list[Prediction]

    def to_frame(self) -> "pl.DataFrame":
        from kgmodels_client import frames

        return frames.of_predictions([self.predictions]).drop("query")


class BatchPredictions(Answer):
    predictions: list[list[Prediction]]

    def to_frame(self) -> "pl.DataFrame":
        """A row per answer. `query` is its query's position, from 0."""
        from kgmodels_client import frames

        return frames.of_predictions(self.predictions)


class ScoredTriple(Record):
    head: str
    relation: str
    tail: str
    score: float
    rank: float
    known: Split | None


class Scores(Answer):
    scores: list[ScoredTriple]

    def to_frame(self) -> "pl.DataFrame":
        from kgmodels_client import frames

        return frames.of_scores(self.scores)


class Discovery(Record):
    id: int
    run_id: int
    n: int
    relation: str | None
    candidates: Literal["all", "seen"] | list[str]
    status: Literal["queued", "running", "succeeded", "failed"]
    progress: float
    found: int | None
    error: str | None
    created_at: datetime
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.status in ("succeeded", "failed")
