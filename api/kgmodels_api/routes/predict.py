from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from kgmodels.errors import QueryError
from kgmodels.prediction.candidates import Candidates
from kgmodels.prediction.predictor import Prediction
from kgmodels_api.choosing import DatasetChoice, RunChoice, choose_model
from kgmodels_api.deps import Shared, check_limit

router = APIRouter(tags=["predictions"])

Name = Annotated[str | None, Query(description="An id or a label.")]


class Predictions(BaseModel):
    run: int = Field(description="The run that answered.")
    predictions: list[Prediction] = Field(description="Best first.")


@router.get("/predict", response_model=Predictions)
async def predict(
    services: Shared,
    head: Name = None,
    relation: Name = None,
    tail: Name = None,
    k: Annotated[int, Query(ge=1, description="How many answers.")] = 10,
    novel: Annotated[bool, Query(description="Leave out known facts.")] = False,
    seen: Annotated[bool, Query(description="Only entities that train has in that role.")] = False,
    candidate: Annotated[list[str] | None, Query(description="Only these. Repeat it.")] = None,
    explain: Annotated[bool, Query(description="Add the paths behind each answer.")] = False,
    run: RunChoice = None,
    dataset: DatasetChoice = None,
) -> Response:
    """Give two of `head`, `relation` and `tail`, and get the most plausible values of the third."""
    check_limit(services, "k", k, "max_k")
    entities = [name for name in (head, tail) if name is not None]
    relations = [] if relation is None else [relation]
    if len(entities) + len(relations) != 2:
        raise QueryError("Give exactly two of head, relation and tail.")
    if seen and candidate:
        raise QueryError("Give either seen or candidate, not both.")
    candidates: Candidates = candidate or ("seen" if seen else "all")
    run_id, model = await choose_model(services, run, dataset, entities, relations)

    def answer() -> str:
        # Written out here, because the event loop would be held up by a large `k`.
        found = model.predict(head, relation, tail, k, novel, candidates, explain)
        return Predictions.model_construct(run=run_id, predictions=found).model_dump_json()

    return Response(await to_thread.run_sync(answer), media_type="application/json")
