"""Which run answers a prediction, why, and from which facts."""

from dataclasses import dataclass
from typing import Literal, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from kgmodels_store.datasets import datasets, pending
from kgmodels_store.errors import ConflictError, NotFoundError
from kgmodels_store.leaderboard import standings
from kgmodels_store.runs import results, runs
from kgmodels_store.serving import aliases
from kgmodels_store.tables import Dataset

Reason = Literal["id", "alias", "champion", "leader"]


@dataclass(frozen=True)
class Candidate:
    run: int
    model_version: int
    dataset_id: int
    dataset: str
    dataset_version: int
    chosen_by: Reason
    facts: pending.State

    @classmethod
    def of(
        cls, session: Session, run_id: int, version: Dataset, reason: Reason, *, newest: bool
    ) -> Self:
        model_version = results.model_version(session, run_id)
        facts = pending.state(session, version.name) if newest else pending.State.of(version)
        return cls(run_id, model_version, version.id, version.name, version.version, reason, facts)

    @property
    def has_its_own_facts(self) -> bool:
        return self.facts.dataset_id == self.dataset_id and not self.facts.count


def wants_newest(run: str | None, dataset: str | None = None) -> bool:
    """A run's id or a version, wherever the request names one, gets a repeatable answer."""
    if run is not None and run.endswith(aliases.NEWEST):
        return True
    scopes = dataset, (run or "").rpartition(":")[0]
    is_pinned = any(scope and not datasets.is_bare_name(scope) for scope in scopes)
    return not is_pinned and datasets.as_id(run or "") is None


def candidates(session: Session, run: str | None, dataset: str | None) -> list[Candidate]:
    """The runs that a request could mean, one per dataset name. `run` is an id or an alias."""
    newest, run = wants_newest(run, dataset), run and run.removesuffix(aliases.NEWEST)
    if run is not None and (datasets.as_id(run) is not None or ":" in run):
        run_id = aliases.resolve(session, run)
        owner = runs.get_with_model(session, run_id).dataset
        if dataset is not None and owner not in datasets.versions(session, dataset):
            raise ConflictError(f"Run {run} belongs to {owner.title}, not {dataset}.")
        return [
            Candidate.of(session, run_id, owner, "alias" if ":" in run else "id", newest=newest)
        ]
    every_name = select(Dataset.name).distinct().order_by(Dataset.name)
    references = session.scalars(every_name).all() if dataset is None else [dataset]
    if found := [one for each in references if (one := _answering(session, each, run, newest))]:
        return found
    scope = "" if dataset is None else f" of {dataset}"
    if run is not None:
        raise NotFoundError(f"No run{scope} has the id or alias {run!r}.")
    raise NotFoundError(f"No run{scope} has succeeded yet. Submit one with POST /api/runs.")


def _answering(
    session: Session, reference: str, alias_name: str | None, newest: bool
) -> Candidate | None:
    versions = datasets.versions(session, reference)
    if alias := aliases.find(session, reference, alias_name or aliases.CHAMPION):
        reason: Reason = "alias" if alias_name else "champion"
        return Candidate.of(session, alias.run_id, alias.dataset, reason, newest=newest)
    for version in versions if alias_name is None else ():
        if leader := standings.leader(session, version.id):
            return Candidate.of(session, leader, version, "leader", newest=newest)
    return None
