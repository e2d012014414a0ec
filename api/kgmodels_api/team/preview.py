"""What would change if an alias moved to a run."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from kgmodels.promotion import ChangedAnswer
from kgmodels_api.http.deps import DatasetPath, Shared
from kgmodels_api.http.references import RUN_HELP
from kgmodels_api.http.verdict import Verdict
from kgmodels_api.leaderboard.compare import RelationGain, relation_gains
from kgmodels_api.serving import promotion
from kgmodels_api.serving.aliases import AliasName
from kgmodels_store.serving import aliases

router = APIRouter(prefix="/api/datasets/{dataset}/aliases", tags=["aliases"])


class PromotionPreview(BaseModel):
    verdict: Verdict
    relations: list[RelationGain] = Field(description="The baseline is the present run.")
    asked: int = Field(description="How many of the validation questions were put to both runs.")
    changed_answers: list[ChangedAnswer] = Field(
        description="Those where the two best answers differ, largest change of rank first. "
        "Other known facts are left out of the answers, and names are labels."
    )


@router.get("/{alias}/preview")
def preview_promotion(
    services: Shared,
    dataset: DatasetPath,
    alias: AliasName,
    run: Annotated[int | str, Query(description=RUN_HELP)],
) -> PromotionPreview:
    """The test that `if_better` would make, by relation, and questions whose answers differ."""
    with services.database.read() as session:
        challenger = aliases.eligible(session, dataset, aliases.resolve(session, run, dataset))
        present = aliases.get(session, challenger.dataset.name, alias).run_id
    contest, verdict = promotion.contest(services, present, challenger.id)
    asked, changed = contest.changed_answers()
    relations = relation_gains(contest.graph, "valid", *contest.reciprocal_ranks)
    return PromotionPreview(
        verdict=verdict, relations=relations, asked=asked, changed_answers=changed
    )
