"""Putting an alias back where it was."""

from sqlalchemy.orm import Session

from kgmodels_store.errors import ConflictError
from kgmodels_store.serving import aliases
from kgmodels_store.tables import Run


def previous(session: Session, dataset: str, name: str) -> int | None:
    """The run that one step back leads to. A second step goes further back, not forward again."""
    holders: list[int | None] = []
    for move in reversed(session.scalars(aliases.moves(dataset, name)).all()):
        if move.how == "rolled_back" and move.run_id in holders:
            while holders[-1] != move.run_id:
                holders.pop()
        else:
            holders.append(move.run_id)
    return next((run for run in reversed(holders) if run and run != holders[-1]), None)


def target(session: Session, dataset: str, name: str, to: int | None) -> int:
    """`to`, which must have had the alias, or else the previous run."""
    if to is not None:
        if session.scalar(aliases.moves(dataset, name).filter_by(run_id=to).limit(1)) is None:
            raise ConflictError(f"Run {to} has never been the {name} of {dataset}. Set it instead.")
        return to
    if (run_id := previous(session, dataset, name)) is None:
        raise ConflictError(f"There is no earlier {name} of {dataset} to go back to.")
    run = session.get(Run, run_id)
    if run is None or run.freed_at:
        raise ConflictError(
            f"The {name} of {dataset} was run {run_id} before, whose model has been deleted. "
            "Name another run from the history."
        )
    return run_id
