"""Reading the leaderboard: one view of a dataset version's standings, narrowed and in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Select, SelectBase, asc, desc, func, select
from sqlalchemy.orm import Session

from kgmodels.significance import NARROWED, Protocol, Side
from kgmodels_store.leaderboard import search
from kgmodels_store.leaderboard.standings import first_of_each_seed
from kgmodels_store.storage.paging import Window
from kgmodels_store.tables import GroupStanding, Run, Standing, StandingCount, Tag
from kgmodels_store.tables.standings import SortKey

Order = Literal["asc", "desc"]

LOWER_IS_BETTER: tuple[SortKey, ...] = ("mr", "training_seconds", "parameter_count")
MOST_BOUND = 10_000  # Both databases cap the parameters of one statement.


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


def counts(session: Session, dataset_id: int) -> Sequence[StandingCount]:
    """A row for each model that has a succeeded run."""
    rows = select(StandingCount).filter_by(dataset_id=dataset_id).where(StandingCount.runs > 0)
    return session.scalars(rows.order_by(StandingCount.model)).all()


def narrowed_protocols(session: Session, dataset_id: int) -> list[Protocol]:
    """Those that some run has. Unlike the standard ones, not every run does."""
    lines = select(Standing.run_id).filter_by(dataset_id=dataset_id)
    found = session.execute(select(*(lines.filter_by(protocol=p).exists() for p in NARROWED))).one()
    return [protocol for protocol, is_there in zip(NARROWED, found, strict=True) if is_there]


def lines(session: Session, dataset_id: int, view: View, window: Window) -> tuple[list[Line], int]:
    """The lines inside `window`, and how many there are in all."""
    shown = _matching(session, dataset_id, view).limit(window.limit).offset(window.offset)
    if view.tag or view.search or view.protocol in NARROWED:
        # Counted in the same pass, since finding the matches is what takes the time.
        counted = session.execute(shown.add_columns(func.count().over())).all()
        keys = {row.run_id: row.seed_group for row in counted}
        total = counted[0][2] if counted else 0
        if not counted and window.offset:
            total = lines(session, dataset_id, view, Window(1))[1]
    else:
        keys = {row.run_id: row.seed_group for row in session.execute(shown)}
        total = sum(
            count.groups if view.group_seeds else count.runs
            for count in counts(session, dataset_id)
            if not view.model or view.model == count.model
        )

    members = [[run_id] for run_id in keys]
    if view.group_seeds:
        groups = first_of_each_seed(session, list(keys.values()))
        members = [groups[group] for group in keys.values()]
    found: dict[int, tuple[Run, Standing]] = {}
    wanted = [run_id for line in members for run_id in line]
    for start in range(0, len(wanted), MOST_BOUND):
        rows = (
            select(Run, Standing).join(Standing).filter_by(protocol=view.protocol, side=view.side)
        )
        rows = rows.where(Standing.run_id.in_(wanted[start : start + MOST_BOUND]))
        found |= {run.id: (run, standing) for run, standing in session.execute(rows)}
    return [[found[run_id] for run_id in line] for line in members], total


def _matching(session: Session, dataset_id: int, view: View) -> Select[int, str]:
    """Each line's run and seed group, in order."""
    table = GroupStanding if view.group_seeds else Standing
    in_view = {"protocol": view.protocol, "side": view.side}
    # The sum keeps SQLite from walking a whole view's index when few of its runs are wanted.
    dataset = table.dataset_id + 0 if view.tag or view.search else table.dataset_id
    query = select(table.run_id, table.seed_group).filter_by(**in_view).where(dataset == dataset_id)
    if view.model:
        query = query.where(table.model == view.model)

    choices: list[SelectBase] = []
    if view.tag:
        choices.append(select(Tag.run_id).where(Tag.name == view.tag))
    if words := (view.search or "").split():
        choices.append(search.mentioning(session, dataset_id, words))
    for run_ids in choices:
        if view.group_seeds:
            # A group comes whole: a mean over only the tagged seeds would be a picked one.
            groups = select(Standing.seed_group).filter_by(**in_view)
            query = query.where(table.seed_group.in_(groups.where(Standing.run_id.in_(run_ids))))
        else:
            query = query.where(table.run_id.in_(run_ids))

    # Both keys run the same way, so that the figure's index gives the order with no sort.
    ascending = view.order == "asc" if view.order else view.sort in LOWER_IS_BETTER
    direction = asc if ascending else desc
    return query.order_by(direction(getattr(table, view.sort)), direction(table.run_id))
