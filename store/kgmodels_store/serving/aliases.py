"""Names for runs. An alias belongs to a dataset's name, and holds until someone moves it.

Each version also remembers the last of its own runs that the alias named. That is what
`name@version` gets, so that its answers can be repeated after the alias has moved on.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session, contains_eager

from kgmodels.errors import AmbiguousNameError
from kgmodels_store import activity
from kgmodels_store.datasets import datasets
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.runs import refits, runs
from kgmodels_store.storage import revision
from kgmodels_store.storage.paging import Window, page
from kgmodels_store.tables import Alias, AliasMove, Dataset, MoveKind, Run

CHAMPION = "champion"
NEWEST = "@newest"
"""After a run's id, it asks for the dataset's newest facts, which an alias gets by itself."""


def resolve(session: Session, run: int | str, dataset: int | str | None = None) -> int:
    """The id of the run that `run` names: an id, `DATASET:ALIAS`, or an alias alone.

    An alias alone is looked for in `dataset`, or else in the one dataset that has it.
    """
    run = str(run).removesuffix(NEWEST)
    if (run_id := datasets.as_id(run)) is not None:
        return run_id
    stated, _, name = str(run).rpartition(":")
    if scope := stated or dataset:
        return get(session, str(scope), name).run_id
    found = session.scalars(_called(name).where(Alias.is_current).order_by(Dataset.name)).all()
    if not found:
        raise NotFoundError(f"There is no run with the id or alias {str(run)!r}.")
    if len(found) > 1:
        choices = [f"{alias.dataset.name}:{name}" for alias in found]
        raise AmbiguousNameError(
            f"Several datasets have the alias {name!r}. Write one of: {', '.join(choices)}.",
            choices,
        )
    return found[0].run_id


def find(session: Session, reference: str, name: str) -> Alias | None:
    if datasets.is_bare_name(reference):
        return session.scalar(_called(name).where(Dataset.name == reference, Alias.is_current))
    return session.scalar(_called(name).where(Dataset.id == datasets.get(session, reference).id))


def get(session: Session, reference: str, name: str) -> Alias:
    datasets.get(session, reference)
    if alias := find(session, reference, name):
        return alias
    raise NotFoundError(f"No run of {reference} has the alias {name!r}.")


def eligible(session: Session, reference: str, run_id: int) -> Run:
    """The run, if an alias of this dataset may name it."""
    run = runs.get_with_model(session, run_id)
    if run.dataset not in datasets.versions(session, reference):
        raise ConflictError(
            f"Run {run_id} belongs to {run.dataset.title}, not {reference}. "
            f"Set the alias on {run.dataset.name}."
        )
    return run


def point(
    session: Session,
    reference: str,
    name: str,
    run_id: int,
    how: MoveKind = "set",
    why: str = "",
    **details: Any,
) -> Alias:
    """`why` and `details` go into the activity log."""
    revision.advance(session)
    run = eligible(session, reference, run_id)
    version = run.dataset
    refits.submit_deferred(session, run)
    earlier = find(session, version.name, name)
    if earlier and earlier.run_id == run_id:  # A retry is no move.
        return earlier
    details |= {"how": how, "previous_run": earlier and earlier.run_id}
    if earlier:
        name, earlier.is_current = earlier.name, False
    name = CHAMPION if name.lower() == CHAMPION else name
    session.add(AliasMove(dataset=version.name, name=name, run_id=run_id, how=how))
    verb = "was rolled back to" if how == "rolled_back" else "is now"
    summary = f"The {name} of {version.name} {verb} run {run_id}. {why}".strip()
    activity.record(session, "alias.moved", run, summary, alias=name, **details)
    alias = session.get(Alias, (version.id, name)) or Alias(name=name)
    alias.dataset, alias.run_id, alias.is_current = version, run_id, True
    session.add(alias)
    return alias


def remove(session: Session, reference: str, name: str) -> None:
    """A version that the alias has left only forgets it: that must not unset it elsewhere."""
    revision.advance(session)
    alias = get(session, reference, name)
    removed: Sequence[Alias] = [alias]
    if alias.is_current:
        session.add(AliasMove(dataset=alias.dataset.name, name=alias.name, run_id=None))
        removed = session.scalars(_called(name).where(Dataset.name == alias.dataset.name)).all()
    summary = f"The alias {alias.name} was taken off run {alias.run_id}."
    activity.record(
        session, "alias.removed", runs.get(session, alias.run_id), summary, alias=alias.name
    )
    for row in removed:
        session.delete(row)


def listing(session: Session, reference: str, window: Window) -> tuple[Sequence[Alias], int]:
    its_own = Dataset.name == datasets.get(session, reference).name
    current = select(Alias).join(Dataset).where(its_own, Alias.is_current)
    return page(session, current.order_by(Alias.name), window)


def history(
    session: Session, reference: str, name: str, window: Window, created_by: str | None = None
) -> tuple[Sequence[AliasMove], int]:
    query = moves(datasets.get(session, reference).name, name)
    return page(session, query.filter_by(created_by=created_by) if created_by else query, window)


def moves(dataset: str, name: str) -> Select[AliasMove]:
    """Latest first."""
    its_own = AliasMove.dataset == dataset, _in_any_case(AliasMove.name, name)
    return select(AliasMove).where(*its_own).order_by(AliasMove.id.desc())


def _called(name: str) -> Select[Alias]:
    return (
        select(Alias)
        .join(Dataset)
        .options(contains_eager(Alias.dataset))
        .where(_in_any_case(Alias.name, name))
    )


def _in_any_case(column: InstrumentedAttribute[str], name: str) -> ColumnElement[bool]:
    return func.lower(column) == name.lower()
