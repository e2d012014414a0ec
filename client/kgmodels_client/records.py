"""The answers that can do more than hold the fields which `schemas` has for them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import PrivateAttr

from kgmodels_client import frames, schemas
from kgmodels_client.schemas import Figures

if TYPE_CHECKING:
    import polars as pl

HeldOut = Literal["valid", "test"]
RefitSplits = Literal["all", "drawn", "none"]
Device = Literal["auto", "cpu", "cuda"]


class Dataset(schemas.Dataset):
    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


class Run(schemas.Run):
    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def is_refitting(self) -> bool:
        return self.refit is not None and self.refit.status in ("queued", "running")

    @property
    def outcome(self) -> str:
        """The status, or `pruned` for a trial that its sweep has stopped."""
        return "pruned" if self.pruned else self.status

    @property
    def epoch_of_all(self) -> str | None:
        """Such as `3/20`. A model that came ready trained has no epochs."""
        if self.origin in ("published", "imported"):
            return None
        return f"{self.epoch}/{self.config.get('epochs', '?')}"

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


class Counts(schemas.Counts):
    def __str__(self) -> str:
        return ", ".join(f"{count} {outcome}" for outcome, count in self if count) or "no trials"


class Sweep(schemas.Sweep):
    counts: Counts

    @property
    def ended(self) -> bool:
        return self.status != "running"


class Discovery(schemas.Discovery):
    @property
    def ended(self) -> bool:
        return self.status in ("succeeded", "failed")


class Leaderboard(schemas.Leaderboard):
    def to_frame(self) -> "pl.DataFrame":
        return frames.of_entries(self.items)


# mypy refuses a list of a subclass in place of a list of its parent. Nothing is added to these.


class Comparison(schemas.Comparison):
    runs: list[Run]  # type: ignore[assignment]


class Path(schemas.Path):
    def __str__(self) -> str:
        first = self.steps[0]
        hops = (
            f"<-{step.relation}- {step.head_label}"
            if step.inverse
            else f"-{step.relation}-> {step.tail_label}"
            for step in self.steps
        )
        return " ".join([first.tail_label if first.inverse else first.head_label, *hops])


class Prediction(schemas.Prediction):
    paths: list[Path] | None = None  # type: ignore[assignment]


class Explained(schemas.Explained):
    paths: list[Path]  # type: ignore[assignment]


class QueryAnswers(schemas.QueryAnswers):
    _shortlist: dict[str, object] | None = PrivateAttr(None)
    """The request that exports it."""

    def to_frame(self) -> "pl.DataFrame":
        return frames.of_answers(self.answers)


class Predictions(schemas.Predictions):
    predictions: list[Prediction]  # type: ignore[assignment]
    _shortlist: dict[str, object] | None = PrivateAttr(None)

    def to_frame(self) -> "pl.DataFrame":
        return frames.of_predictions([self.predictions]).drop("query")


class BatchPredictions(schemas.BatchPredictions):
    predictions: list[list[Prediction]]  # type: ignore[assignment]
    queries: Sequence[Mapping[str, str]] = ()
    """As they were asked. The client adds them."""

    def to_frame(self) -> "pl.DataFrame":
        """A row per answer, beside its query. `query` is that query's position, from 0."""
        answers = frames.of_predictions(self.predictions)
        asked = frames.of_queries(self.queries)[answers["query"]]
        return answers.select("query").hstack(asked).hstack(answers.drop("query"))


class Scores(schemas.Scores):
    def to_frame(self) -> "pl.DataFrame":
        return frames.of_scores(self.scores)
