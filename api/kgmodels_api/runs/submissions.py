"""The three ways into the queue."""

from typing import Annotated, Any

from fastapi import APIRouter, Header
from pydantic import BaseModel, Field

from kgmodels.catalogue import check_memory, default_model, resolve_config
from kgmodels.config import DEFAULT_MODEL, RunConfig
from kgmodels.errors import ConfigError
from kgmodels.evaluation.narrowing import check_selection
from kgmodels.training.warm_start import takes_weights
from kgmodels.training.weights import check_weights
from kgmodels_api.http.deps import DATASET_HELP, NO_NUL, Shared
from kgmodels_api.http.references import RUN_HELP, RunId, RunReference, with_run_ids
from kgmodels_api.runs.routes import Notes, Tags
from kgmodels_api.runs.views import Run, show
from kgmodels_api.runs.warm_starts import warm_settings
from kgmodels_api.state.services import Services
from kgmodels_store import tables
from kgmodels_store.datasets import datasets, live
from kgmodels_store.errors import ConflictError
from kgmodels_store.jobs import workers
from kgmodels_store.runs import runs, submissions
from kgmodels_store.runs.submissions import Idempotency
from kgmodels_store.serving import aliases
from kgmodels_store.tables import RequestedDevice

router = APIRouter(prefix="/api/runs", tags=["runs"])

IdempotencyKey = Annotated[
    str | None,
    Header(max_length=200, description="A retry with the same key returns what the first made."),
]


class Placement(BaseModel, extra="forbid"):
    """What the submissions of runs and of sweeps share."""

    dataset: Annotated[str, Field(pattern=NO_NUL)] | int = Field(description=DATASET_HELP)
    device: RequestedDevice = Field(
        "auto", description="`auto` takes any worker, and its GPU if any."
    )
    tags: Tags = []


class Submission(Placement):
    model: str = Field(DEFAULT_MODEL, description="Left out, it is the dataset's `default_model`.")
    recipe: str = "default"
    config: dict[str, Any] = Field({}, description="Settings that override the recipe's.")
    start_from: RunReference | None = Field(
        None,
        description="A succeeded run, usually of an earlier version, whose model, settings and "
        f"weights this one takes. It needs far fewer epochs. {RUN_HELP}",
    )
    notes: Notes = ""


class Extension(BaseModel, extra="forbid"):
    epochs: int = Field(description="The new total, counting the epochs already done.")
    patience: int | None = Field(None, description="By default the first run's. Counted afresh.")


@router.post("", status_code=202)
def submit_run(services: Shared, asked: Submission, idempotency_key: IdempotencyKey = None) -> Run:
    """Queue a training run. A dataset's bare name first gets a version of its pending changes."""
    idempotency = Idempotency.of(idempotency_key, asked.model_dump())
    with services.database.read() as session:
        # First, since by now the name may mean another version, which could refuse the request.
        if earlier := submissions.already_submitted(session, tables.Run, idempotency):
            return show(session, earlier)
        dataset = datasets.get(session, asked.dataset)
        memory = workers.largest_memory(session, asked.device)
        asked.config = with_run_ids(session, asked.config, dataset.title)
        start_from = None
        if asked.start_from is not None:
            start_from = aliases.resolve(session, asked.start_from, dataset.name)
    # A refused request makes no version, and nor does one that builds on this version's runs.
    config = _settings(services, asked, dataset, start_from, memory)
    frozen = dataset if config.needed_runs() else live.freeze(services.database, asked.dataset)
    if frozen.id != dataset.id:
        dataset, config = frozen, _settings(services, asked, frozen, start_from, memory)
    run = tables.Run(
        dataset_id=dataset.id,
        overrides=config.model_dump(mode="json", include=set(asked.config)),
        tags=[tables.Tag(name=name) for name in sorted(set(asked.tags))],
        start_from=start_from if takes_weights(config) else None,
        **asked.model_dump(include={"model", "recipe", "device", "notes"}),
    )
    return _enqueue(services, run, config, idempotency)


@router.post("/{id}/extend", status_code=202)
def extend_run(
    services: Shared, id: RunId, asked: Extension, idempotency_key: IdempotencyKey = None
) -> Run:
    """Train on from where a succeeded run ended, as a new run.

    It also trains on after an early stop.
    """
    with services.database.read() as session:
        start = runs.get_with_model(session, id)
    if start.origin != "trained":
        raise ConflictError(
            f"Run {id} was trained elsewhere, so has no state to go on from. "
            "Submit a run with it as start_from."
        )
    if asked.epochs <= start.epoch:
        reason = f"Run {id} has done {start.epoch} epochs. Ask for more than that."
        raise ConfigError(reason, {"epochs": reason})
    changes = asked.model_dump(exclude_none=True)
    config = resolve_config(start.model, start.recipe, start.config | changes, start.dataset.stats)
    run = tables.Run(
        dataset_id=start.dataset_id,
        model=start.model,
        recipe=start.recipe,
        overrides=start.overrides | changes,
        device=start.device,
        extends=id,
        # The record of what inherited weights were trained on comes with the model, not the state.
        start_from=id if start.start_from else None,
        epoch=start.epoch,
    )
    return _enqueue(services, run, config, Idempotency.of(idempotency_key, [id, changes]))


@router.post("/{id}/resume")
def resume_run(services: Shared, id: RunId) -> Run:
    """Queue a cancelled or failed run again. It goes on from its last saved state."""
    with services.database.write() as session:
        run = show(session, submissions.resume(session, id, services.settings.max_queue_length))
    services.broker.wake(needs_gpu=run.device == "cuda")
    return run


def _settings(
    services: Services,
    asked: Submission,
    dataset: tables.Dataset,
    start_from: int | None,
    memory: int | None,
) -> RunConfig:
    if start_from is not None:
        stated = asked.model_dump(include={"model", "recipe"}, exclude_unset=True)
        asked.model, asked.recipe, config = warm_settings(
            services, dataset, start_from, stated, asked.config
        )
    else:
        if "model" not in asked.model_fields_set:
            asked.model = default_model(dataset.stats)
        config = resolve_config(asked.model, asked.recipe, asked.config, dataset.stats)
    is_weighted = getattr(config, "fact_weights", False)
    if is_weighted or config.rank_among or config.select_protocol != "filtered":
        graph = services.graphs.get_from_thread(dataset.id)
        check_selection(config, graph)
        check_weights(config, graph)
    if memory is not None:
        check_memory(asked.model, config, dataset.stats, memory)
    return config


def _enqueue(
    services: Services, row: tables.Run, config: RunConfig, idempotency: Idempotency | None
) -> Run:
    row.config = config.model_dump(mode="json")
    limit = services.settings.max_queue_length
    with services.database.write() as session:
        run = show(
            session, submissions.submit(session, row, config.needed_runs(), idempotency, limit)
        )
    services.broker.wake(needs_gpu=run.device == "cuda")
    return run
