from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels.catalogue import default_model
from kgmodels.sweeps.importance import importances
from kgmodels.sweeps.plan import SweepPlan
from kgmodels.sweeps.search import Search
from kgmodels.sweeps.spaces import Space
from kgmodels_api.http.deps import (
    NO_NUL,
    CreatorFilter,
    DatasetFilter,
    IdPath,
    Page,
    Paging,
    Shared,
)
from kgmodels_api.http.references import with_run_ids
from kgmodels_api.runs.submissions import IdempotencyKey, Placement
from kgmodels_api.state.services import Services
from kgmodels_api.sweeps import scheduler
from kgmodels_api.sweeps.views import Configuration, Importance, Sweep, show
from kgmodels_store import deletion, tables, upkeep
from kgmodels_store.datasets import datasets, live
from kgmodels_store.jobs import workers
from kgmodels_store.runs import submissions
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.sweeps import sweeps, trials

router = APIRouter(prefix="/api/sweeps", tags=["sweeps"])


class SweepSubmission(SweepPlan, Placement):
    name: str = Field("", max_length=200, pattern=NO_NUL)


class SweepPreview(BaseModel):
    spaces: dict[str, Space]
    trials: int


@router.post("", status_code=202)
def submit_sweep(
    services: Shared, asked: SweepSubmission, idempotency_key: IdempotencyKey = None
) -> Sweep:
    """Start a search over models and settings, or repeat one configuration over seeds."""
    idempotency = Idempotency.of(idempotency_key, asked.model_dump())
    with services.database.read() as session:
        if earlier := submissions.already_submitted(session, tables.Sweep, idempotency):
            return show(session, earlier)
    dataset_id, search = _prepare(services, asked)
    if not search.plan.needed_runs():  # Those belong to the version as it is.
        frozen = live.freeze(services.database, asked.dataset)
        if frozen.id != dataset_id:
            dataset_id, search = _prepare(services, asked.model_copy(update={"dataset": frozen.id}))
    row = tables.Sweep(
        dataset_id=dataset_id,
        name=asked.name,
        plan=search.plan,
        spaces=search.spaces,
        device=asked.device,
        tags=sorted(set(asked.tags)),
        trials=search.trial_count(),
        proposed=0,
    )
    first = scheduler.next_trials(row, search, made=[])
    with services.database.write() as session:
        limit = services.settings.max_queue_length
        sweep = show(session, sweeps.submit(session, row, first, idempotency, limit))
    services.broker.wake(needs_gpu=sweep.device == "cuda")
    return sweep


@router.post("/preview")
def preview_sweep(services: Shared, asked: SweepSubmission) -> SweepPreview:
    """What this request would search, or why it would be refused. Nothing is started."""
    dataset_id, search = _prepare(services, asked)
    with services.database.read() as session:
        submissions.check_needs(
            session, tables.Sweep(dataset_id=dataset_id), search.plan.needed_runs()
        )
    return SweepPreview(spaces=dict(search.spaces), trials=search.trial_count())


@router.get("")
def list_sweeps(
    services: Shared,
    window: Paging,
    dataset: DatasetFilter = None,
    created_by: CreatorFilter = None,
) -> Page[Sweep]:
    """List sweeps, newest first."""
    with services.database.read() as session:
        dataset_id = datasets.get(session, dataset).id if dataset else None
        rows, total = sweeps.listing(session, window, dataset_id, created_by)
        return Page(items=[show(session, row) for row in rows], total=total)


@router.get("/{id}")
def get_sweep(services: Shared, id: IdPath) -> Sweep:
    with services.database.read() as session:
        return show(session, sweeps.get(session, id))


@router.get("/{id}/trials")
def list_trials(services: Shared, id: IdPath, window: Paging) -> Page[trials.Trial]:
    """The sweep's trials, in the order of their numbers."""
    with services.database.read() as session:
        made = [t for t in trials.read(session, sweeps.get(session, id)) if not t.deleted]
    return Page(items=window.of(made), total=len(made))


@router.get("/{id}/configurations")
def list_configurations(services: Shared, id: IdPath, window: Paging) -> Page[Configuration]:
    """The configurations with a succeeded trial, best mean validation MRR first.

    A deleted trial still counts in its configuration's mean, until all of its runs are gone.
    """
    with services.database.read() as session:
        sweep = sweeps.get(session, id)
        best = trials.ranked(sweep, trials.read(session, sweep))
    return Page(items=list(map(Configuration.of, window.of(best))), total=len(best))


@router.get("/{id}/importance")
def get_importance(services: Shared, id: IdPath, window: Paging) -> Page[Importance]:
    """Which settings set the best trials apart, most first. Empty until six have ended."""
    with services.database.read() as session:
        sweep = sweeps.get(session, id)
        outcomes = scheduler.outcomes_of(sweep, trials.extrapolated(session, sweep))
    shares = importances(sweep.spaces, outcomes)
    items = [Importance(setting=name, share=share) for name, share in shares.items()]
    return Page(items=window.of(items), total=len(items))


@router.post("/{id}/cancel")
def cancel_sweep(services: Shared, id: IdPath) -> Sweep:
    """Cancel a sweep. Running trials save their state first, and follow within seconds."""
    with services.database.write() as session:
        return show(session, sweeps.cancel(session, id))


@router.post("/{id}/resume")
def resume_sweep(services: Shared, id: IdPath) -> Sweep:
    """Go on with a cancelled or failed sweep. Its interrupted and deleted trials come first."""
    with services.database.write() as session:
        sweep = show(session, sweeps.resume(session, id, services.settings.max_queue_length))
    services.broker.wake(needs_gpu=sweep.device == "cuda")
    return sweep


@router.delete("/{id}", status_code=204)
def delete_sweep(services: Shared, id: IdPath, with_runs: bool = False) -> None:
    """Delete a sweep that has ended. Its trials stay as plain runs, unless `with_runs`."""
    with services.database.write() as session:
        deletion.delete_sweep(session, id, with_runs=with_runs)
    upkeep.free_space(services.database)


def _prepare(services: Services, asked: SweepSubmission) -> tuple[int, Search]:
    fields = asked.model_dump(include=set(SweepPlan.model_fields))
    with services.database.read() as session:
        dataset = datasets.get(session, asked.dataset)
        memory = workers.largest_memory(session, asked.device)
        for part in ("config", "space"):
            fields[part] = fields[part] and with_run_ids(session, fields[part], dataset.title)
    if "model" not in asked.model_fields_set:
        fields["model"] = default_model(dataset.stats)
    return dataset.id, Search.prepare(SweepPlan(**fields), dataset.stats, memory)
