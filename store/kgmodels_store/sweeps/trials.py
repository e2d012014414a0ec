"""A sweep's runs, read as its trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from statistics import fmean
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from kgmodels.sweeps.pruning import missed_threshold
from kgmodels_store.runs import curves, logs
from kgmodels_store.runs.attempts import RunLease
from kgmodels_store.storage import artifacts
from kgmodels_store.storage.artifacts import Slot
from kgmodels_store.tables import Epoch, Run, Status, Sweep

_EPOCH_MRR = Epoch.valid["mrr"].as_float()


@dataclass(frozen=True)
class Trial:
    id: Annotated[int, Field(description="The trial's run.")]
    number: Annotated[int, Field(description="From 1, in the order of proposal.")]
    model: str
    params: Annotated[dict[str, Any], Field(description="Its values of the searched settings.")]
    seed: int
    status: Status
    pruned: Annotated[bool, Field(description="Stopped for lagging. Its status is `cancelled`.")]
    epoch: int
    valid_mrr: Annotated[
        float | None, Field(description="Final once it has succeeded; else its best yet.")
    ]
    training_seconds: float
    # The API shows all but these.
    epochs: Annotated[int, Field(exclude=True)]
    test: Annotated[dict[str, float] | None, Field(exclude=True)]
    deleted: Annotated[bool, Field(exclude=True)] = False


def read(session: Session, sweep: Sweep) -> list[Trial]:
    """In order, with the deleted ones that have not been made again."""
    deleted = [Trial(**fields, deleted=True) for fields in sweep.deleted_trials.values()]
    stored = [Trial(**fields) for fields in _fields(session, sweep)]
    by_number = {trial.number: trial for trial in deleted + stored}
    return [by_number[number] for number in sorted(by_number)]


def remember(session: Session, sweep: Sweep, run_id: int) -> None:
    """Before a trial's run is deleted. Without its result, the other seeds' mean would change."""
    (fields,) = _fields(session, sweep, Run.id == run_id)
    sweep.deleted_trials = sweep.deleted_trials | {str(fields["number"]): fields}


def by_configuration(sweep: Sweep, made: Sequence[Trial]) -> dict[int, list[Trial]]:
    """Numbered from 0. A configuration's seeds are numbered one after the other."""
    groups = groupby(made, lambda trial: (trial.number - 1) // sweep.plan.repeats)
    return {index: list(seeds) for index, seeds in groups}


def ranked(sweep: Sweep, made: Sequence[Trial]) -> list[list[Trial]]:
    """Each configuration's succeeded trials, best first, if it has a run left to show for them.

    One lucky seed does not outrank a mean of all, so unfinished and failed seeds count against it.
    """

    def valid_mrr(trial: Trial) -> float:
        return trial.valid_mrr or 0.0

    found = []
    for seeds in by_configuration(sweep, made).values():
        succeeded = [trial for trial in seeds if trial.status == "succeeded"]
        if not all(trial.deleted for trial in succeeded):
            order = len(seeds) - len(succeeded), -fmean(map(valid_mrr, succeeded))
            found.append((order, sorted(succeeded, key=valid_mrr, reverse=True)))
    return [succeeded for _, succeeded in sorted(found, key=lambda pair: pair[0])]


def extrapolated(session: Session, sweep: Sweep) -> list[Trial]:
    """As `read`, but each pruned trial has the final MRR that it was on course for.

    Its MRR is raised by the factor that its model's succeeded trials gained after that epoch.
    """
    made = read(session, sweep)
    finals = {trial.id: trial.valid_mrr or 0.0 for trial in made if trial.status == "succeeded"}

    @cache
    def gain(model: str, epoch: int) -> float:
        early = _best_by(session, sweep.id, model, epoch, Run.status == "succeeded")
        ids = [run_id for run_id in finals if early.get(run_id)]
        return sum(finals[i] for i in ids) / sum(early[i] for i in ids) if ids else 1.0

    def on_course_for(trial: Trial) -> float:
        mrr = (trial.valid_mrr or 0.0) * gain(trial.model, trial.epoch)
        return min(mrr, max(finals.values(), default=mrr))

    return [replace(t, valid_mrr=on_course_for(t)) if t.pruned else t for t in made]


def statuses(session: Session, sweep_id: int) -> Counter[Status]:
    query = select(Run.status, func.count()).where(Run.sweep_id == sweep_id).group_by(Run.status)
    return Counter(dict(session.execute(query).all()))


def prune_if_lagging(lease: RunLease, epoch: int, kept: float) -> bool:
    """End the run if it is behind its sweep's other trials of the same model, as of `epoch`.

    Models learn at different paces, so one's early lead over another says nothing.
    """
    with lease.database.write() as session:
        run = lease.hold(session)
        peers = _best_by(session, run.sweep_id, run.model, epoch, Run.epoch >= epoch)
        mrr = peers.pop(run.id)
        threshold = missed_threshold(mrr, list(peers.values()), kept)
        if threshold is None:
            return False
        reason = (
            f"Its best validation MRR by epoch {epoch} is {mrr:.4f}, "
            f"and {threshold:.4f} was needed."
        )
        sample, whole = curves.validated_triples(run), run.dataset.valid
        if sample < whole:
            reason += f" Both are on a fixed sample of {sample:,} of {whole:,} validation triples."
        logs.append(session, run.id, reason)
        run.pruned = True
        artifacts.discard(session, Slot("state", run_id=run.id))
        RunLease.end_attempt(session, run, "cancelled", "was pruned")
        return True


def _best_by(
    session: Session, sweep_id: int | None, model: str, epoch: int, which: ColumnElement[bool]
) -> dict[int, float]:
    """The best MRR on each of these trials' curves, up to `epoch`."""
    bests = (
        select(Run.id, func.max(_EPOCH_MRR))
        .join(Epoch)
        .where(Run.sweep_id == sweep_id, Run.model == model, which)
        .where(Epoch.epoch <= epoch, Epoch.valid.is_not(None))
        .group_by(Run.id)
    )
    return dict(session.execute(bests).all())


def _fields(session: Session, sweep: Sweep, *which: ColumnElement[bool]) -> list[dict[str, Any]]:
    """Of each curve only the best epoch is read."""
    shared = sweep.plan.config
    view = shared.get("select_protocol", "filtered"), shared.get("select_side", "both")
    final_mrr = Run.metrics[("valid", *view, "mrr")].as_float()
    query = (
        select(Run.id, Run.model, Run.overrides, Run.status, Run.pruned, Run.epoch)
        .add_columns(
            Run.trial.label("number"),
            Run.config["epochs"].as_integer().label("epochs"),
            Run.total_seconds.label("training_seconds"),
            func.coalesce(final_mrr, _EPOCH_MRR).label("valid_mrr"),
            Run.metrics[("test", *view)].label("test"),
        )
        .outerjoin(Epoch, and_(Epoch.run_id == Run.id, Epoch.epoch == Run.best_epoch))
        .where(Run.sweep_id == sweep.id, *which)
    )
    rows = list(map(dict, session.execute(query).mappings()))
    for row in rows:
        overrides = row.pop("overrides")
        row["params"] = {name: overrides[name] for name in sweep.spaces[row["model"]]}
        row["seed"] = overrides.get("seed", 0)
    return rows
