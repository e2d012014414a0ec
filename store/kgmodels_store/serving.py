"""Which run answers a prediction."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store import aliases, datasets, runs, standings
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.tables import Alias, Dataset


@dataclass(frozen=True)
class Candidate:
    run_id: int
    dataset_id: int
    dataset: str


def candidates(session: Session, run: str | None, dataset: str | None) -> list[Candidate]:
    """The runs that a request could mean, one per dataset name. `run` is an id or an alias."""
    if run is not None and (datasets.as_id(run) is not None or ":" in run):
        run_id = aliases.resolve(session, run)
        owner = runs.get_succeeded(session, run_id).dataset
        if dataset is not None and owner not in datasets.versions(session, dataset):
            raise ConflictError(f"Run {run} belongs to {owner.title}, not {dataset}.")
        return [Candidate(run_id, owner.id, owner.name)]

    newest_first = select(Dataset).order_by(Dataset.name, Dataset.version.desc())
    found: dict[str, Candidate] = {}
    for version in (
        session.scalars(newest_first).all()
        if dataset is None
        else datasets.versions(session, dataset)
    ):
        if version.name not in found and (best := _answering_run(session, version, run)):
            found[version.name] = Candidate(best, version.id, version.name)
    if found:
        return list(found.values())
    scope = "" if dataset is None else f" of {dataset}"
    if run is not None:
        raise NotFoundError(f"No run{scope} has the id or alias {run!r}.")
    raise NotFoundError(f"No run{scope} has succeeded yet. Submit one with POST /api/runs.")


def _answering_run(session: Session, dataset: Dataset, alias_name: str | None) -> int | None:
    if alias := session.get(Alias, (dataset.id, alias_name or aliases.CHAMPION)):
        return alias.run_id
    return standings.leader(session, dataset.id) if alias_name is None else None
