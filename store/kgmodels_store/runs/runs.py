"""What users do to runs once they exist."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.errors import ConfigError
from kgmodels_store import activity
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Need, Run, Status, Tag

MOST_TAGS = 100


def get(session: Session, run_id: int, *, lock: bool = False) -> Run:
    run = session.get(Run, run_id, with_for_update=lock or None)
    if run is None:
        raise NotFoundError(f"There is no run {run_id}. GET /api/runs lists the runs.")
    return run


def get_succeeded(session: Session, run_id: int) -> Run:
    """A run whose results we measured."""
    run = get(session, run_id)
    if run.origin == "self_reported":
        raise ConflictError(
            f"Run {run_id} is self-reported: the service has its figures, and no model. "
            "Publish the model, and use the run that this makes."
        )
    if run.status != "succeeded":
        raise ConflictError(f"Run {run_id} is {run.status}. Choose a run that has succeeded.")
    return run


def get_with_model(session: Session, run_id: int) -> Run:
    """For whatever needs the model itself, and not only the figures."""
    run = get_succeeded(session, run_id)
    if run.freed_at:
        raise ConflictError(
            f"The model of run {run_id} was deleted to free space, and only its metrics are left. "
            "Choose another run, or train its configuration again."
        )
    return run


def first_start(session: Session, run: Run) -> int | None:
    """An extension of a warm start names the run that it extends as its start. This looks past."""
    while run.start_from and run.extends and (earlier := session.get(Run, run.extends)):
        run = earlier
    return run.start_from


def listing(
    session: Session,
    window: Window,
    *,
    dataset_id: int | None = None,
    statuses: Sequence[Status] = (),
    model: str | None = None,
    tag: str | None = None,
    sweep_id: int | None = None,
    pruned: bool | None = None,
    built_on: int | None = None,
    created_by: str | None = None,
) -> tuple[Sequence[Run], int]:
    query = select(Run).order_by(Run.id.desc())
    if dataset_id is not None:
        query = query.where(Run.dataset_id == dataset_id)
    if statuses:
        query = query.where(Run.status.in_(statuses))
    if model:
        query = query.where(Run.model == model)
    if tag:
        query = query.where(Run.id.in_(select(Tag.run_id).where(Tag.name == tag)))
    if sweep_id is not None:
        query = query.where(Run.sweep_id == sweep_id)
    if pruned is not None:
        query = query.where(Run.pruned == pruned)
    if created_by:
        query = query.where(Run.created_by == created_by)
    if built_on is not None:
        query = query.where(Run.id.in_(select(Need.run_id).where(Need.needed_id == built_on)))
    return page(session, query, window)


def retag(session: Session, run: Run, add: Iterable[str], remove: Iterable[str]) -> None:
    """`run` must be locked, so that others' changes to its tags are kept."""
    before = {tag.name for tag in run.tags}
    names = before.difference(remove).union(add)
    if len(names) > MOST_TAGS:
        reason = f"Run {run.id} would have {len(names)} tags, and may have at most {MOST_TAGS}."
        raise ConfigError(reason, {"add_tags": reason})
    if names != before:
        changes = {"added": sorted(names - before), "removed": sorted(before - names)}
        told = "; ".join(f"{how} {', '.join(tags)}" for how, tags in changes.items() if tags)
        summary = f"The tags of run {run.id} were changed: {told}."
        activity.record(session, "run.annotated", run, summary, **changes)
    run.tags = [Tag(name=name) for name in sorted(names)]


def write_notes(session: Session, run: Run, notes: str, were: str | None) -> None:
    """`run` must be locked. `were` is the text that the writer started from, if that is known."""
    if were is not None and run.notes not in (were, notes):  # The second is a retried request.
        raise ConflictError(
            f"The notes of run {run.id} have changed since you read them, so yours were not saved. "
            "Read them again, and merge the two."
        )
    if notes != run.notes:
        summary = f"The notes of run {run.id} were changed."
        activity.record(session, "run.annotated", run, summary, notes_were=run.notes)
    run.notes = notes


def cancel(session: Session, run_id: int) -> Run:
    """Cancel a waiting run now, or ask a running one to save its state and stop."""
    run = get(session, run_id, lock=True)
    if run.status == "queued" or (run.status, run.origin) == ("running", "self_reported"):
        RunLease.end_attempt(session, run, "cancelled")
    elif run.status == "running":
        if not run.cancel_requested and run.sweep_id is None:
            activity.record(session, "run.stopping", run, f"Run {run.id} was asked to stop.")
        run.cancel_requested = True
    elif run.status != "cancelled":
        raise ConflictError(f"Run {run_id} has already {run.status}; there is nothing to cancel.")
    return run
