"""A run's rules."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query

from kgmodels.explanations import Rule
from kgmodels.prediction.rules import find_rules
from kgmodels_api.http.deps import Page, Paging, Shared
from kgmodels_api.http.references import RunId
from kgmodels_api.serving.choosing import choose_model

router = APIRouter(prefix="/api", tags=["predictions"])


@router.get("/runs/{id}/rules")
async def list_rules(
    services: Shared,
    id: RunId,
    window: Paging,
    search: Annotated[str, Query(description="Words that a rule must all mention.")] = "",
    relation: Annotated[str | None, Query(description="Only rules that suggest it.")] = None,
) -> Page[Rule]:
    """The rules of an `evidence` or `rules` run, most confident first."""
    _, model = await choose_model(services, str(id), None, [])
    asked = search, relation, window.limit, window.offset
    rules, total = await to_thread.run_sync(find_rules, model.predictor.ranker, *asked)
    return Page(items=rules, total=total)
