from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query

from kgmodels_api.http.deps import Answerer, check_limit
from kgmodels_api.serving.choosing import DatasetChoice, RunChoice, choose_model
from kgmodels_api.serving.predict import Predictions

router = APIRouter(prefix="/api", tags=["predictions"])


@router.get("/nearest")
async def find_nearest(
    services: Answerer,
    entity: Annotated[str, Query(description="An id or a label.")],
    k: Annotated[int, Query(ge=1, description="How many entities.")] = 10,
    run: RunChoice = None,
    dataset: DatasetChoice = None,
) -> Predictions:
    """The entities whose vectors are most like this one's. `score` is the cosine similarity."""
    check_limit(services, "k", k, "max_k")
    chosen, model = await choose_model(services, run, dataset, [entity])
    found = await to_thread.run_sync(model.nearest, entity, k)
    return Predictions.of(chosen, model.predictor, found)
