"""Names for runs. Each belongs to one dataset version, and keeps its history."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store import datasets, revision, runs
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.paging import Window, page
from kgmodels_store.tables import Alias, AliasMove

CHAMPION = "champion"


def point(session: Session, reference: str, name: str, run_id: int) -> Alias:
    revision.advance(session)
    run = runs.get_succeeded(session, run_id)
    if run.dataset not in datasets.versions(session, reference):
        raise ConflictError(
            f"Run {run_id} belongs to {run.dataset.name}@{run.dataset.version}, not {reference}."
        )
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


def history(
    session: Session, reference: str, name: str, window: Window
) -> tuple[Sequence[AliasMove], int]:
    ids = [dataset.id for dataset in datasets.versions(session, reference)]
    moves = select(AliasMove).where(AliasMove.dataset_id.in_(ids), AliasMove.name == name)
    return page(session, moves.order_by(AliasMove.id.desc()), window)
