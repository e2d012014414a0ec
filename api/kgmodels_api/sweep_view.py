"""A sweep as the API shows it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.spaces import Space
from kgmodels_api.run_view import Figures
from kgmodels_store.tables import DeviceWish, Status


class Trial(BaseModel, from_attributes=True):
    id: int = Field(description="The trial's run.")
    number: int = Field(description="From 1, in the order of proposal.")
    model: str
    params: dict[str, Any] = Field(description="Its values of the searched settings.")
    seed: int
    status: Status
    pruned: bool = Field(description="Stopped for lagging. Its status is `cancelled`.")
    epoch: int
    valid_mrr: float | None = Field(description="Final once it has succeeded; else its best yet.")
    training_seconds: float


class Configuration(BaseModel):
    """The succeeded trials that differ only by seed. Figures are filtered, over both sides."""

    model: str
    params: dict[str, Any]
    runs: list[int] = Field(description="Best validation MRR first.")
    valid_mrr: float | None = Field(description="The mean over the seeds.")
    valid_mrr_deviation: float | None = Field(description="Sample standard deviation.")
    test: Figures | None = Field(description="Means over the seeds. They choose nothing.")
    test_deviation: Figures | None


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
    device: DeviceWish
    tags: list[str]

    status: Literal["running", "succeeded", "failed", "cancelled"]
    error: str | None
    trials: int = Field(description="How many it will make, unless `plan.seconds` ends it first.")
    counts: Counts
    progress: float = Field(description="From 0 to 1, by whichever budget is nearer its end.")
    epochs: int = Field(description="Trained so far, by all trials together.")
    best: Configuration | None = Field(description="By validation MRR.")

    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
