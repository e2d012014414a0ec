"""A sweep's runs, read as its trials."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from kgmodels.sweeps.pruning import missed_threshold
from kgmodels_store import artifacts, curves, leases, logs
from kgmodels_store.artifacts import Slot
from kgmodels_store.leases import Lease
from kgmodels_store.tables import Epoch, Run, Status, Sweep

_EPOCH_MRR = Epoch.valid["mrr"].as_float()


@dataclass(frozen=True)
class Trial:
    id: int
    number: int
    model: str
    params: dict[str, Any]
    seed: int
    status: Status
    pruned: bool
    epoch: int
    valid_mrr: float | None
    test: dict[str, float] | None
    training_seconds: float


def read(session: Session, sweep: Sweep) -> list[Trial]:
    """In order. Of each curve only the best epoch is read."""
    final_mrr = Run.metrics["valid", "filtered", "both", "mrr"].as_float()
    query = (
        select(Run.id, Run.model, Run.overrides, Run.status, Run.pruned, Run.epoch)
        .add_columns(
            Run.training_seconds,
            Run.trial.label("number"),
            func.coalesce(final_mrr, _EPOCH_MRR).label("valid_mrr"),
            Run.metrics["test", "filtered", "both"].label("test"),
        )
        .outerjoin(Epoch, and_(Epoch.run_id == Run.id, Epoch.epoch == Run.best_epoch))
        .where(Run.sweep_id == sweep.id)
        .order_by(Run.trial)
    )
    found = []
    for row in map(dict, session.execute(query).mappings()):
        overrides = row.pop("overrides")
        params = {name: overrides[name] for name in sweep.spaces[row["model"]]}
        found.append(Trial(**row, params=params, seed=overrides.get("seed", 0)))
    return found


def by_configuration(session: Session, sweep: Sweep) -> list[list[Trial]]:
    """A configuration's seeds are numbered one after the other."""
    repeats = sweep.plan.repeats
    groups = groupby(read(session, sweep), lambda trial: (trial.number - 1) // repeats)
    return [list(seeds) for _, seeds in groups]


def statuses(session: Session, sweep_id: int) -> Counter[Status]:
    query = select(Run.status, func.count()).where(Run.sweep_id == sweep_id).group_by(Run.status)
    return Counter(dict(session.execute(query).all()))


def prune_if_lagging(lease: Lease, epoch: int, kept: float) -> bool:
    """End the run if it is behind its sweep's other trials of the same model, as of `epoch`.

    Models learn at different paces, so one's early lead over another says nothing.
    """
    with lease.database.write() as session:
        run = lease.hold(session)
        bests = (
            select(Run.id, func.max(_EPOCH_MRR))
            .join(Epoch)
            .where(Run.sweep_id == run.sweep_id, Run.model == run.model)
            .where(Epoch.epoch <= epoch, Epoch.valid.is_not(None), Run.epoch >= epoch)
            .group_by(Run.id)
        )
        peers = dict(session.execute(bests).all())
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
        leases.end_attempt(session, run, "cancelled")
        return True
