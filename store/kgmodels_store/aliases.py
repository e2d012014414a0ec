"""Names for runs. Each belongs to one dataset version, and keeps its history."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels.errors import AmbiguousNameError
from kgmodels_store import datasets, revision, runs
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.paging import Window, page
from kgmodels_store.tables import Alias, AliasMove, Dataset

CHAMPION = "champion"


def resolve(session: Session, run: int | str, dataset: int | str | None = None) -> int:
    """The id of the run that `run` names: an id, `DATASET:ALIAS`, or an alias alone.

    An alias alone is looked for in `dataset`, or else in the one dataset that has it.
    """
    if (run_id := datasets.as_id(run)) is not None:
        return run_id
    stated, _, name = str(run).rpartition(":")
    if scope := stated or dataset:
        return get(session, str(scope), name).run_id
    oldest_first = select(Dataset.name, Alias.run_id).join(Alias).order_by(Dataset.version)
    found = dict(session.execute(oldest_first.where(Alias.name == name)).all())
    if not found:
        raise NotFoundError(f"There is no run with the id or alias {str(run)!r}.")
    if len(found) > 1:
        choices = [f"{owner}:{name}" for owner in sorted(found)]
        raise AmbiguousNameError(
            f"Several datasets have the alias {name!r}. Write one of: {', '.join(choices)}.",
            choices,
        )
    return found.popitem()[1]


def point(session: Session, reference: str, name: str, run_id: int) -> Alias:
    revision.advance(session)
    run = runs.get_succeeded(session, run_id)
    if run.dataset not in datasets.versions(session, reference):
        raise ConflictError(f"Run {run_id} belongs to {run.dataset.title}, not {reference}.")
    if name not in [alias.name for alias in run.aliases]:  # A retry is no move.
        session.add(AliasMove(dataset_id=run.dataset_id, name=name, run_id=run_id))
    return session.merge(Alias(dataset_id=run.dataset_id, name=name, run_id=run_id))


def remove(session: Session, reference: str, name: str) -> None:
    revision.advance(session)
    alias = get(session, reference, name)
    session.add(AliasMove(dataset_id=alias.dataset_id, name=name, run_id=None))
    session.delete(alias)


def get(session: Session, reference: str, name: str) -> Alias:
    """The alias in the newest version that `reference` covers and that has it."""
    for dataset in datasets.versions(session, reference):
        if alias := session.get(Alias, (dataset.id, name)):
            return alias
    raise NotFoundError(f"No run of {reference} has the alias {name!r}.")


def listing(session: Session, reference: str, window: Window) -> tuple[Sequence[Alias], int]:
    """By name, and then newest version first."""
    its_own = select(Alias).where(Alias.dataset_id.in_(_version_ids(session, reference)))
    return page(session, its_own.order_by(Alias.name, Alias.dataset_id.desc()), window)


def history(
    session: Session, reference: str, name: str, window: Window
) -> tuple[Sequence[AliasMove], int]:
    ids = _version_ids(session, reference)
    moves = select(AliasMove).where(AliasMove.dataset_id.in_(ids), AliasMove.name == name)
    return page(session, moves.order_by(AliasMove.id.desc()), window)


def _version_ids(session: Session, reference: str) -> list[int]:
    return [dataset.id for dataset in datasets.versions(session, reference)]
