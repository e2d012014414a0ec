"""How succeeded runs enter and leave the leaderboard. Callers hold the revision's lock."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, get_args

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from kgmodels.significance import NARROWED, PROTOCOLS, Side, margin, reciprocal_ranks
from kgmodels_store.tables import GroupStanding, Run, Standing, StandingCount
from kgmodels_store.tables.standings import SORTABLE

if TYPE_CHECKING:
    from kgmodels.evaluation.metrics import Evaluation

MISSING = -1.0
UNTIMED = 1e18
"""The training time that sorts a model from elsewhere behind all that were timed."""
TEST_FIGURES = ("mrr", "mrr_margin", "mr", "hits_at_1", "hits_at_3", "hits_at_10")


def enter(session: Session, run: Run, test: "Evaluation | None") -> None:
    valid = (run.metrics or {}).get("valid")
    classified = (run.classification or {}).get("test", {})
    classified = {name: value for name, value in classified.items() if value is not None}
    origin = [run.dataset_id, run.model, run.start_from]
    if run.origin != "trained":  # Its settings need not say all of how it was made.
        origin.append(run.id)
    unseeded = json.dumps([*origin, run.config | {"seed": 0}], sort_keys=True)
    group = hashlib.sha256(unseeded.encode()).hexdigest()[:32]
    measured = {protocol for metrics in (run.metrics or {}).values() for protocol in metrics}
    protocols = [name for name in PROTOCOLS if name in measured or name not in NARROWED]
    for protocol, side in product(protocols, get_args(Side)):
        chosen_by = (protocol, side) if protocol in NARROWED else ("filtered", "both")
        figures = dict.fromkeys(TEST_FIGURES, MISSING) | classified
        if test:
            figures |= test.metrics[protocol][side]
            figures["mrr_margin"] = margin(reciprocal_ranks(test.ranks, protocol, side))
        standing = Standing(
            run_id=run.id,
            protocol=protocol,
            side=side,
            dataset_id=run.dataset_id,
            model=run.model,
            seed=run.config["seed"],
            seed_group=group,
            training_seconds=run.total_seconds if run.origin == "trained" else UNTIMED,
            parameter_count=run.parameter_count or 0,
            valid_mrr=valid[chosen_by[0]][chosen_by[1]]["mrr"] if valid else MISSING,
            **figures,
        )
        session.add(standing)
    _regroup(session, run, group, +1)


def withdraw(session: Session, run: Run) -> None:
    """Before `run` is deleted."""
    removed = delete(Standing).filter_by(run_id=run.id).returning(Standing.seed_group)
    _regroup(session, run, session.scalars(removed).all()[0], -1)


def leader(session: Session, dataset_id: int) -> int | None:
    """The leaderboard's first run that still has its model."""
    return session.scalar(
        select(Standing.run_id)
        .filter_by(dataset_id=dataset_id, protocol="filtered", side="both")
        .join(Run, (Run.id == Standing.run_id) & Run.freed_at.is_(None))
        .order_by(Standing.valid_mrr.desc(), Standing.run_id.desc())
        .limit(1)
    )


def first_of_each_seed(session: Session, groups: Sequence[str]) -> dict[str, list[int]]:
    """The runs that count in each group, earliest first.

    A seed that was run twice gives the same result twice, which would shrink the deviation.
    """
    firsts = (
        select(Standing.seed_group, func.min(Standing.run_id))
        .filter_by(protocol="filtered", side="both")
        .where(Standing.seed_group.in_(groups))
        .group_by(Standing.seed_group, Standing.seed)
        .order_by(func.min(Standing.run_id))
    )
    members = defaultdict(list)
    for group, run_id in session.execute(firsts):
        members[group].append(run_id)
    return members


def seed_group(session: Session, run_id: int) -> list[int]:
    """The runs that count in this run's group. One that is on no leaderboard stands alone."""
    group = session.scalar(select(Standing.seed_group).filter_by(run_id=run_id).limit(1))
    return first_of_each_seed(session, [group])[group] if group else [run_id]


def _regroup(session: Session, run: Run, group: str, runs_added: int) -> None:
    """Work out the group's means again, and keep the counts of runs and groups true."""
    stale = delete(GroupStanding).filter_by(seed_group=group).returning(GroupStanding.run_id)
    existed = bool(session.scalars(stale).all())
    members = first_of_each_seed(session, [group])[group]
    alike = ("dataset_id", "model", "seed_group", "protocol", "side", "parameter_count")
    averaged = [name for name in SORTABLE if name not in alike]
    columns = Standing.__table__.c
    keys = [columns[name] for name in alike]
    means = select(func.min(columns.run_id), *keys, *(func.avg(columns[name]) for name in averaged))
    session.execute(
        insert(GroupStanding).from_select(
            ["run_id", *alike, *averaged], means.where(columns.run_id.in_(members)).group_by(*keys)
        )
    )

    count = session.get(StandingCount, (run.dataset_id, run.model))
    if count is None:
        count = StandingCount(dataset_id=run.dataset_id, model=run.model, runs=0, groups=0)
        session.add(count)
    count.runs += runs_added
    count.groups += bool(members) - existed
