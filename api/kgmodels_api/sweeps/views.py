"""A sweep as the API shows it."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from statistics import fmean, stdev
from typing import Any, Self

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.spaces import Space
from kgmodels_api.http.deps import CREATED_BY_HELP
from kgmodels_api.runs.views import Figures
from kgmodels_store import tables
from kgmodels_store.sweeps import sweeps, trials
from kgmodels_store.tables import RequestedDevice, SweepStatus

Seeds = Sequence[trials.Trial]


class Configuration(BaseModel):
    """The succeeded trials that differ only by seed. Figures are of the ranks they select by."""

    model: str
    params: dict[str, Any]
    runs: list[int] = Field(description="Best validation MRR first.")
    deleted_runs: int = Field(description="Seeds that count in the figures, but whose run is gone.")
    valid_mrr: float | None = Field(description="The mean over the seeds.")
    valid_mrr_deviation: float | None = Field(description="Sample standard deviation.")
    test: Figures | None = Field(description="Means over the seeds. They choose nothing.")
    test_deviation: Figures | None

    @classmethod
    def of(cls, seeds: Seeds) -> Self:
        valid = [trial.valid_mrr for trial in seeds if trial.valid_mrr is not None]
        tests = [trial.test for trial in seeds if trial.test]

        def of_tests(summary: Callable[[list[float]], float]) -> Figures:
            return Figures(**{name: summary([test[name] for test in tests]) for name in tests[0]})

        return cls(
            model=seeds[0].model,
            params=seeds[0].params,
            runs=[t.id for t in seeds if not t.deleted],
            deleted_runs=sum(trial.deleted for trial in seeds),
            valid_mrr=fmean(valid) if valid else None,
            valid_mrr_deviation=stdev(valid) if len(valid) > 1 else None,
            test=of_tests(fmean) if tests else None,
            test_deviation=of_tests(stdev) if len(tests) > 1 else None,
        )


class Counts(BaseModel):
    """Trials by outcome. Each is counted once: `cancelled` leaves out the pruned."""

    queued: int = 0
    running: int = 0
    succeeded: int = 0
    pruned: int = 0
    failed: int = 0
    cancelled: int = 0


class Importance(BaseModel):
    setting: str
    share: float = Field(description="The shares of all settings add up to 1.")


class Sweep(BaseModel):
    id: int
    name: str
    dataset_id: int
    dataset: str
    dataset_version: int
    plan: SweepPlan = Field(description="What was asked for.")
    spaces: dict[str, Space] = Field(description="What is searched, for each model.")
    device: RequestedDevice
    tags: list[str]

    status: SweepStatus
    error: str | None
    trials: int = Field(description="How many it will make, unless `plan.seconds` ends it first.")
    counts: Counts
    progress: float = Field(description="From 0 to 1, by whichever budget is nearer its end.")
    epochs: int = Field(description="Trained so far, by all trials together.")
    best: Configuration | None = Field(description="By validation MRR.")

    created_at: datetime
    created_by: str | None = Field(description=CREATED_BY_HELP)
    started_at: datetime | None
    finished_at: datetime | None


def show(session: Session, row: tables.Sweep) -> Sweep:
    session.flush()
    made = trials.read(session, row)
    counts = Counter("pruned" if t.pruned else t.status for t in made if not t.deleted)
    # A sweep that can go on will make its deleted trials again.
    done = row.proposed if row.status == "succeeded" else counts.total()
    ended = done - counts["queued"] - counts["running"]
    time_used = sweeps.time_used(session, row) if row.status == "running" else 0
    derived = {
        "dataset": row.dataset.name,
        "dataset_version": row.dataset.version,
        "counts": counts,
        "progress": min(1, max(ended / row.trials, time_used)),
        "epochs": sum(trial.epoch for trial in made),
        "best": next(map(Configuration.of, trials.ranked(row, made)), None),
        "started_at": sweeps.started_at(session, row.id),
    }
    stored = {name: getattr(row, name) for name in Sweep.model_fields if name not in derived}
    return Sweep.model_validate(stored | derived)
