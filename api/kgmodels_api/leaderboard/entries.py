"""The rows of a leaderboard, as the API gives them."""

from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import Self

from pydantic import BaseModel, Field

from kgmodels_api.runs.views import ClassificationFigures, Figures
from kgmodels_store.leaderboard.leaderboard import Line
from kgmodels_store.leaderboard.standings import MISSING
from kgmodels_store.serving.aliases import CHAMPION
from kgmodels_store.tables import Origin, Standing

Summary = Callable[[Sequence[float]], float]


class Interval(BaseModel):
    low: float
    high: float


class SeedGroup(BaseModel):
    runs: list[int] = Field(description="The earliest run of each seed.")
    valid_mrr: float | None = Field(description="Sample standard deviation over the seeds.")
    test: Figures | None = Field(description="Sample standard deviations over the seeds.")
    classification: ClassificationFigures | None = Field(None, description="Likewise.")


class Entry(BaseModel):
    """A succeeded run or, with `group`, the mean of runs that differ only by seed."""

    id: int = Field(description="The run; of a group, its earliest.")
    origin: Origin = Field("trained", description="The service has measured every entry itself.")
    model: str
    recipe: str
    dim: int | None = Field(description="Null for a run that is built on other runs.")
    valid_mrr: float | None = Field(
        description="Filtered, over both sides. In a `typed` or `listed` view, the view's own."
    )
    test: Figures | None = Field(description="Under the requested protocol and side.")
    classification: ClassificationFigures | None = Field(
        None, description="True or false on test, if that has false triples."
    )
    interval: Interval | None = Field(description="95% interval of one run's test MRR.")
    group: SeedGroup | None = Field(description="Set where two or more seeds are averaged.")
    parameter_count: int
    training_seconds: float | None = Field(
        description="Includes the runs that it is built on. Null if it was trained elsewhere."
    )
    device_name: str
    tags: list[str]
    notes: str
    aliases: list[str] = []
    champion: bool
    freed: bool = Field(False, description="Its model was deleted to free space.")
    reads_text: bool = Field(False, description="Whether it reads text by sentence-transformers.")

    @classmethod
    def of(cls, line: Line) -> Self:
        runs, standings = [run for run, _ in line], [standing for _, standing in line]
        first, standing = line[0]
        group = interval = None
        if len(line) > 1:
            group = SeedGroup(
                runs=[run.id for run in runs],
                valid_mrr=_figure(standings, "valid_mrr", stdev),
                test=_test(standings, stdev),
                classification=_classification(standings, stdev),
            )
        elif standing.mrr != MISSING:
            mrr, margin = standing.mrr, standing.mrr_margin
            interval = Interval(low=max(0, mrr - margin), high=min(1, mrr + margin))
        seconds = fmean(run.total_seconds for run in runs)
        return cls(
            id=first.id,
            origin=first.origin,
            model=first.model,
            recipe=first.recipe,
            dim=None if first.config.get("base_run") else first.config.get("dim"),
            valid_mrr=_figure(standings, "valid_mrr", fmean),
            test=_test(standings, fmean),
            classification=_classification(standings, fmean),
            interval=interval,
            group=group,
            parameter_count=standing.parameter_count,
            training_seconds=seconds if first.origin == "trained" else None,
            device_name=", ".join(sorted({run.device_name for run in runs if run.device_name})),
            tags=sorted({tag.name for run in runs for tag in run.tags}),
            notes="\n".join(run.notes for run in runs if run.notes),
            aliases=sorted(alias.name for run in runs for alias in run.aliases),
            freed=first.freed_at is not None,
            reads_text=first.config.get("text") == "sentence-transformers",
            champion=any(alias.name == CHAMPION for run in runs for alias in run.aliases),
        )


def _figure(standings: Sequence[Standing], name: str, summary: Summary) -> float | None:
    values = [getattr(standing, name) for standing in standings]
    return None if MISSING in values else summary(values)


def _classification(
    standings: Sequence[Standing], summary: Summary
) -> ClassificationFigures | None:
    found = {name: _figure(standings, name, summary) for name in ClassificationFigures.model_fields}
    return None if found["auroc"] is None else ClassificationFigures.model_validate(found)


def _test(standings: Sequence[Standing], summary: Summary) -> Figures | None:
    if standings[0].mrr == MISSING:
        return None
    figures = {name: [getattr(row, name) for row in standings] for name in Figures.model_fields}
    return Figures(**{name: summary(values) for name, values in figures.items()})
