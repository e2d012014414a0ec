"""How succeeded runs enter and leave the leaderboard. Callers hold the revision's lock."""

import hashlib
import json
from itertools import product
from typing import TYPE_CHECKING, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.significance import Protocol, Side, margin, reciprocal_ranks
from kgmodels_store.tables import Run, Standing, StandingCount

if TYPE_CHECKING:
    from kgmodels.evaluation.metrics import Evaluation

MISSING = -1.0
TEST_FIGURES = ("mrr", "mrr_margin", "mr", "hits_at_1", "hits_at_3", "hits_at_10")


def enter(session: Session, run: Run, test: "Evaluation | None") -> None:
    valid = (run.metrics or {}).get("valid")
    unseeded = json.dumps([run.dataset_id, run.model, run.config | {"seed": 0}], sort_keys=True)
    for protocol, side in product(get_args(Protocol), get_args(Side)):
        figures = dict.fromkeys(TEST_FIGURES, MISSING)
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
            seed_group=hashlib.sha256(unseeded.encode()).hexdigest()[:32],
            training_seconds=run.training_seconds,
            parameter_count=run.parameter_count or 0,
            valid_mrr=valid["filtered"]["both"]["mrr"] if valid else MISSING,
            **figures,
        )
        session.add(standing)
    _count(session, run, +1)


def withdraw(session: Session, run: Run) -> None:
    """Before `run` is deleted. Its standings go with it."""
    _count(session, run, -1)


def leader(session: Session, dataset_id: int) -> int | None:
    """The run on the leaderboard's first line."""
    return session.scalar(
        select(Standing.run_id)
        .filter_by(dataset_id=dataset_id, protocol="filtered", side="both")
        .order_by(Standing.valid_mrr.desc(), Standing.run_id.desc())
        .limit(1)
    )


def _count(session: Session, run: Run, change: int) -> None:
    if count := session.get(StandingCount, (run.dataset_id, run.model)):
        count.runs += change
    else:
        session.add(StandingCount(dataset_id=run.dataset_id, model=run.model, runs=change))
