"""Freeing the models and resume states of old or poor runs. All else of a run stays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, Subquery, delete, func, or_, select
from sqlalchemy.orm import Session

from kgmodels_store import activity
from kgmodels_store.datasets import datasets
from kgmodels_store.leaderboard import standings
from kgmodels_store.serving import aliases, rollback
from kgmodels_store.storage import artifacts, revision
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.tables import (
    UNFINISHED,
    Alias,
    Artifact,
    Dataset,
    Discovery,
    Need,
    Refit,
    Retraining,
    Run,
    Standing,
    Sweep,
)
from kgmodels_store.tables.clock import Now

FREEABLE = ("model", "state")
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Rule:
    """A run must meet every part that is given."""

    older_than_days: float | None = None
    keep_best: int | None = None
    dataset: str | None = None


@dataclass(frozen=True)
class Candidate:
    run: Run
    size: int
    kept_because: str | None


def candidates(session: Session, rule: Rule, most: int | None = None) -> list[Candidate]:
    """The runs that meet the rule, largest first, with the reason if one must be kept."""
    sizes = _sizes()
    query = select(Run, sizes.c.size).join(sizes, sizes.c.run_id == Run.id)
    if rule.dataset is not None:
        query = query.where(
            Run.dataset_id.in_(v.id for v in datasets.versions(session, rule.dataset))
        )
    if rule.older_than_days is not None:
        query = query.where(Run.finished_at <= Now() - rule.older_than_days * SECONDS_A_DAY)
    if rule.keep_best is not None:
        query = query.where(Run.id.not_in(_best(rule.keep_best)))
    rows = session.execute(query.order_by(sizes.c.size.desc(), Run.id).limit(most)).all()
    kept = dict(_needed(session))
    return [Candidate(run, int(size), kept.get(run.id)) for run, size in rows]


def free(session: Session, rule: Rule) -> Sequence[Candidate]:
    """Free every candidate that nothing needs, and return them all."""
    revision.advance(session)  # From here on, no alias moves and no run is queued.
    found = candidates(session, rule)
    for candidate in found:
        if candidate.kept_because is None:
            run = candidate.run
            for name in FREEABLE:
                artifacts.discard(session, Slot(name, run_id=run.id))
            # As when a run is deleted, an older version forgets that an alias once named it.
            session.execute(delete(Alias).filter_by(run_id=run.id))
            run.freed_at, run.refit_deferred = Now(), False
            summary = f"The model and state of run {run.id} were freed. Its metrics stay."
            activity.record(session, "run.freed", run, summary, bytes=candidate.size)
    return found


def _sizes() -> Subquery:
    """Each run that has a model or a state, and their bytes."""
    size = func.coalesce(func.sum(Artifact.size), 0).label("size")
    held = Artifact.run_id.is_not(None), Artifact.name.in_(FREEABLE), Artifact.state == "complete"
    return select(Artifact.run_id, size).where(*held).group_by(Artifact.run_id).subquery()


def _best(count: int) -> Select[int]:
    """Of each version, as its leaderboard has them, among the runs that still have a model."""
    order = Standing.valid_mrr.desc(), Standing.run_id.desc()
    place = func.row_number().over(partition_by=Standing.dataset_id, order_by=order).label("place")
    has_model = select(Artifact.run_id).filter_by(name="model", state="complete")
    ranked = (
        select(Standing.run_id, place)
        .filter_by(protocol="filtered", side="both")
        .where(Standing.run_id.in_(has_model))
        .subquery()
    )
    return select(ranked.c.run_id).where(ranked.c.place <= count)


def _needed(session: Session) -> Iterator[tuple[int, str]]:
    """Each run that must keep its model, and why. Of two reasons, the later says more."""
    for sweep in session.scalars(select(Sweep).filter_by(status="running")).all():
        trials = session.scalars(select(Run.id).filter_by(sweep_id=sweep.id)).all()
        for run_id in (*trials, *sweep.plan.needed_runs()):
            yield run_id, f"Sweep {sweep.id} needs it."
    # A run that has succeeded holds a copy of what it needed. Any other may yet be resumed.
    resumable = or_(
        Run.status.in_(UNFINISHED), (Run.status != "succeeded") & Run.freed_at.is_(None)
    )
    for run_id, other in session.execute(select(Need.needed_id, Run.id).join(Run).where(resumable)):
        yield run_id, f"Run {other} needs it."
    # The facts that a discovery has found are explained and handed over with its run's model.
    searches = select(Discovery.run_id, Discovery.id).where(Discovery.status != "failed")
    for run_id, discovery in session.execute(searches):
        yield run_id, f"Discovery {discovery} needs it, until that is deleted."
    for run_id in session.scalars(select(Refit.run_id).where(Refit.status.in_(UNFINISHED))):
        yield run_id, "A refit needs it."
    for run_id in filter(None, session.scalars(select(Retraining.run_id))):
        yield run_id, "It waits to be tested against the champion."
    for run_id in session.scalars(select(Run.id).where(Run.status.in_(UNFINISHED))):
        yield run_id, "It has not ended."
    for name in session.scalars(select(Dataset.name).distinct()).all():
        if aliases.find(session, name, aliases.CHAMPION) is None:
            leaders = (standings.leader(session, v.id) for v in datasets.versions(session, name))
            if leader := next(filter(None, leaders), None):
                yield leader, f"It answers for {name}, which has no champion."
    current = session.scalars(select(Alias).where(Alias.is_current)).all()
    for alias in current:
        if earlier := rollback.previous(session, alias.dataset.name, alias.name):
            yield earlier, f"A rollback of {alias.name} would go to it."
    for alias in current:
        yield alias.run_id, f"It has the alias {alias.name}."
