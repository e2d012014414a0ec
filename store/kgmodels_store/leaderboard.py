"""Reading the leaderboard: one view of a dataset version's standings, narrowed and in order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, asc, desc, func, or_, select
from sqlalchemy.orm import Session

from kgmodels.significance import Protocol, Side
from kgmodels_store.datasets import as_id
from kgmodels_store.paging import Window
from kgmodels_store.tables import Run, Standing, StandingCount, Tag

SortKey = Literal[
    "valid_mrr",
    "mrr",
    "mr",
    "hits_at_1",
    "hits_at_3",
    "hits_at_10",
    "training_seconds",
    "parameter_count",
]
Order = Literal["asc", "desc"]

LOWER_IS_BETTER: tuple[SortKey, ...] = ("mr", "training_seconds", "parameter_count")


@dataclass(frozen=True)
class View:
    protocol: Protocol = "filtered"
    side: Side = "both"
    sort: SortKey = "valid_mrr"
    order: Order | None = None
    """None puts the best first."""
    model: str | None = None
    tag: str | None = None
    search: str | None = None
    group_seeds: bool = False


Line = list[tuple[Run, Standing]]
"""One run or, grouped, a run per seed: the earliest first."""


def models(session: Session, dataset_id: int) -> dict[str, int]:
    """How many succeeded runs each model has, if any."""
    counts = select(StandingCount).where(
        StandingCount.dataset_id == dataset_id, StandingCount.runs > 0
    )
    return {row.model: row.runs for row in session.scalars(counts.order_by(StandingCount.model))}


def lines(session: Session, dataset_id: int, view: View, window: Window) -> tuple[list[Line], int]:
    """The lines inside `window`, and how many there are in all."""
    conditions = _conditions(dataset_id, view)
    choose = _seed_groups if view.group_seeds else _single_runs
    groups = choose(session, conditions, view, window)
    wanted = (
        select(Run, Standing)
        .join(Standing)
        .where(
            Standing.run_id.in_([run_id for group in groups for run_id in group]),
            Standing.protocol == view.protocol,
            Standing.side == view.side,
        )
    )
    found = {run.id: (run, standing) for run, standing in session.execute(wanted)}

    if len(groups) < window.limit and (groups or not window.offset):
        total = window.offset + len(groups)
    elif view.group_seeds or view.tag or view.search:
        counted = Standing.seed_group.distinct() if view.group_seeds else Standing.run_id
        total = session.scalars(select(func.count(counted)).where(*conditions)).one()
    else:
        counts = models(session, dataset_id)
        total = counts.get(view.model, 0) if view.model else sum(counts.values())
    return [[found[run_id] for run_id in group] for group in groups], total


def _conditions(dataset_id: int, view: View) -> list[ColumnElement[bool]]:
    conditions = [
        Standing.dataset_id == dataset_id,
        Standing.protocol == view.protocol,
        Standing.side == view.side,
    ]
    if view.model:
        conditions.append(Standing.model == view.model)
    if view.tag:
        conditions.append(Standing.run_id.in_(select(Tag.run_id).where(Tag.name == view.tag)))
    if words := (view.search or "").split():
        matching = select(Run.id).where(Run.dataset_id == dataset_id, *map(_mentions, words))
        conditions.append(Standing.run_id.in_(matching))
    return conditions


def _mentions(word: str) -> ColumnElement[bool]:
    texts = (Run.recipe, Run.device_name, Run.notes)
    return or_(
        # The model shown as R-GCN is stored as rgcn.
        Run.model.icontains(word.replace("-", "") or word, autoescape=True),
        *(text.icontains(word, autoescape=True) for text in texts),
        Run.id.in_(select(Tag.run_id).where(Tag.name.icontains(word, autoescape=True))),
        Run.id == (as_id(word) or 0),
    )


def _ordered(
    view: View, figure: ColumnElement[Any], run_id: ColumnElement[Any]
) -> list[ColumnElement[Any]]:
    # Both keys run the same way, so that the figure's index gives the order with no sort.
    ascending = view.order == "asc" if view.order else view.sort in LOWER_IS_BETTER
    direction = asc if ascending else desc
    return [direction(figure), direction(run_id)]


def _single_runs(
    session: Session, conditions: Sequence[ColumnElement[bool]], view: View, window: Window
) -> list[list[int]]:
    columns = Standing.__table__.c
    ids = select(Standing.run_id).where(*conditions)
    ids = ids.order_by(*_ordered(view, columns[view.sort], columns.run_id))
    return [[run_id] for run_id in session.scalars(ids.limit(window.limit).offset(window.offset))]


def _seed_groups(
    session: Session, conditions: Sequence[ColumnElement[bool]], view: View, window: Window
) -> list[list[int]]:
    # A seed that was run twice gives the same result twice, which would shrink the deviation.
    first_of_each_seed = (
        select(func.min(Standing.run_id).label("run_id"), Standing.seed_group)
        .where(*conditions)
        .group_by(Standing.seed_group, Standing.seed)
    )
    counted = Standing.run_id.in_(select(first_of_each_seed.subquery().c.run_id))
    order = _ordered(view, func.avg(getattr(Standing, view.sort)), func.min(Standing.run_id))
    chosen = session.scalars(
        select(Standing.seed_group)
        .where(counted, Standing.protocol == view.protocol, Standing.side == view.side)
        .group_by(Standing.seed_group)
        .order_by(*order)
        .limit(window.limit)
        .offset(window.offset)
    ).all()
    members = defaultdict(list)
    for run_id, group in session.execute(first_of_each_seed.where(Standing.seed_group.in_(chosen))):
        members[group].append(run_id)
    return [sorted(members[group]) for group in chosen]
