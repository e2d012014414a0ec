"""The rules for deleting runs, sweeps and dataset versions, which depend on one another."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.datasets import datasets, graphs, pending
from kgmodels_store.errors import ConflictError
from kgmodels_store.leaderboard import standings
from kgmodels_store.runs import runs
from kgmodels_store.storage import revision
from kgmodels_store.sweeps import sweeps, trials
from kgmodels_store.tables import UNFINISHED, Alias, Dataset, Need, Retraining, Run, Sweep


def delete_run(session: Session, run_id: int) -> None:
    revision.advance(session)
    run = runs.get(session, run_id, lock=True)
    if run.status in UNFINISHED:
        raise ConflictError(f"Run {run_id} is {run.status}. Cancel it before deleting it.")
    sweep = session.get_one(Sweep, run.sweep_id) if run.sweep_id else None
    if sweep and sweep.status == "running":
        raise ConflictError(
            f"Run {run_id} is a trial of sweep {run.sweep_id}, which still learns from it. "
            "Cancel the sweep, or let it finish."
        )
    if run.aliases:
        raise ConflictError(
            f"Run {run_id} has the alias {run.aliases[0].name!r}. Move or remove the alias first."
        )
    needing = select(Run.id).join(Need).where(Need.needed_id == run_id, Run.status.in_(UNFINISHED))
    if other := session.scalar(needing):
        raise ConflictError(f"Run {other} needs run {run_id}. Cancel it, or let it finish.")
    for user in session.scalars(select(Sweep).filter_by(status="running")).all():
        if run_id in user.plan.needed_runs():
            raise ConflictError(f"Sweep {user.id} needs run {run_id}. Cancel it, or let it finish.")
    if sweep:
        trials.remember(session, sweep, run_id)
    if run.status == "succeeded" and run.origin != "self_reported":
        standings.withdraw(session, run)
    summary = f"Run {run.id} ({run.model} on {run.dataset.title}) was deleted."
    activity.record(session, "run.deleted", run, summary)
    session.delete(run)


def delete_sweep(session: Session, sweep_id: int, *, with_runs: bool) -> None:
    """Its trials go with it only if asked. Otherwise they stay, as runs like any other."""
    sweep = sweeps.get(session, sweep_id, lock=True)
    if sweep.status == "running":
        raise ConflictError(f"Sweep {sweep_id} is running. Cancel it before deleting it.")
    doomed = sweeps.locked_trials(session, sweep) if with_runs else ()
    freed = update(Run).filter_by(sweep_id=sweep_id)
    session.execute(freed.values(sweep_id=None, trial=None, prunable=False))
    for run in doomed:
        delete_run(session, run.id)
    activity.record(session, "sweep.deleted", sweep, f"Sweep {sweep.id} was deleted.")
    session.delete(sweep)


def delete_version(session: Session, reference: int | str, *, with_runs: bool) -> None:
    """Delete one version. Its runs go with it only if asked, and only if none is in use."""
    revision.advance(session)
    dataset, *older = datasets.versions(session, reference)
    title = dataset.title
    if older:
        raise ConflictError(f"{dataset.name} has several versions. Name one, such as {title}.")
    its_runs = select(Run.id).where(Run.dataset_id == dataset.id)
    if run_id := session.scalar(its_runs.where(Run.status.in_(UNFINISHED))):
        raise ConflictError(f"Run {run_id} still needs {title}. Cancel it, or let it finish.")
    sweeping = select(Sweep.id).filter_by(dataset_id=dataset.id, status="running")
    if sweep_id := session.scalar(sweeping):
        raise ConflictError(f"Sweep {sweep_id} still needs {title}. Cancel it, or let it finish.")
    needing = select(Run.id).where(
        Run.start_from.in_(its_runs.correlate(None)), Run.status.in_(UNFINISHED)
    )
    if run_id := session.scalar(needing):
        raise ConflictError(
            f"Run {run_id} starts from a run of {title}. Cancel it, or let it finish."
        )
    if alias := session.scalar(
        select(Alias.name).filter_by(dataset_id=dataset.id, is_current=True)
    ):
        raise ConflictError(f"A run of {title} has the alias {alias!r}. Move or remove it first.")
    if not with_runs and session.scalar(its_runs.limit(1)):
        raise ConflictError(f"{title} has runs. Delete them first, or pass with_runs=true.")
    for run in session.scalars(select(Run).filter_by(dataset_id=dataset.id)).all():
        summary = f"Run {run.id} ({run.model}) was deleted with {title}."
        activity.record(session, "run.deleted", run, summary)
    activity.record(session, "version.deleted", dataset, f"{title} was deleted.")
    name = dataset.name
    graphs.hand_on(session, dataset)
    session.execute(delete(Dataset).where(Dataset.id == dataset.id))
    pending.after_deletion(session, name)
    session.execute(delete(Retraining).where(Retraining.dataset.not_in(select(Dataset.name))))
