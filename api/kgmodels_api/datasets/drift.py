"""How far a dataset has moved since the run that answers for it was trained."""

from dataclasses import asdict

from anyio import to_thread
from fastapi import APIRouter
from pydantic import BaseModel, Field

from kgmodels.evaluation.foresight import MOST_RANKED, foresight
from kgmodels.graph.changes import Fact
from kgmodels.graph.drift import movement
from kgmodels_api.http.deps import DatasetPath, Shared
from kgmodels_api.runs.views import Figures
from kgmodels_api.state.services import Services
from kgmodels_store.datasets import datasets, decided, pending
from kgmodels_store.errors import NotFoundError
from kgmodels_store.runs import runs
from kgmodels_store.serving import serving
from kgmodels_store.serving.serving import Candidate, Reason

router = APIRouter(prefix="/api/datasets/{dataset}", tags=["facts"])


class SinceTraining(BaseModel):
    run: int
    chosen_by: Reason
    dataset_version: int = Field(description="The version that the run was trained on.")
    facts: int = Field(description="How many that version has.")
    added: int
    removed: int
    ranked: int = Field(
        description=f"The added facts that `figures` is of: up to {MOST_RANKED:,}, at random."
    )
    unforeseeable: int = Field(description="Added facts with a name that the run never saw.")
    reviewed: int = Field(description="Accepted proposals, which would flatter the figures.")
    figures: Figures | None = Field(
        description="How the run ranks added facts from its own version's facts. Filtered."
    )
    test: Figures | None = Field(description="Its figures on test, to compare with.")


class Drift(BaseModel):
    dataset: str
    version: int = Field(description="The newest.")
    pending_changes: int
    since_training: SinceTraining | None = Field(
        description="Of the champion, else the leader. Null until a run has succeeded."
    )


@router.get("/drift")
async def get_drift(services: Shared, dataset: DatasetPath) -> Drift:
    """How much has changed since the champion was trained, and how well it had predicted that."""
    facts, chosen, accepted, test = await to_thread.run_sync(_read, services, dataset)
    drift = Drift(
        dataset=facts.name, version=facts.version, pending_changes=facts.count, since_training=None
    )
    if chosen is None:
        return drift
    then, now = await services.graphs.get(chosen.dataset_id), await services.graph_of(facts)
    measured = asdict(await to_thread.run_sync(movement, then, now))
    measured |= {"ranked": 0, "unforeseeable": 0, "reviewed": 0, "figures": None}
    if measured["added"]:
        model = await services.models.get(chosen.run, chosen.model_version)
        ranker = model.predictor.ranker
        measured |= asdict(await to_thread.run_sync(foresight, model.graph, ranker, now, accepted))
    source = {name: getattr(chosen, name) for name in ("run", "chosen_by", "dataset_version")}
    drift.since_training = SinceTraining(**source, **measured, test=test)
    return drift


def _read(
    services: Services, dataset: str
) -> tuple[pending.State, Candidate | None, list[Fact], Figures | None]:
    with services.database.read() as session:
        name = datasets.get(session, dataset).name
        try:
            (chosen,) = serving.candidates(session, None, name)
        except NotFoundError:
            return pending.state(session, name), None, [], None
        test = (runs.get(session, chosen.run).metrics or {}).get("test")
        figures = test and Figures(**test["filtered"]["both"])
        return chosen.facts, chosen, decided.facts(session, name, "accepted"), figures
