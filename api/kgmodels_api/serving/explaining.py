"""What a model says of one entity or one triple."""

from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Query

from kgmodels.prediction.entity_page import EntityPage
from kgmodels.prediction.explaining import End, Explanation
from kgmodels_api.http.deps import Answerer, check_limit
from kgmodels_api.serving.choosing import Answer, DatasetChoice, RunChoice, choose_model, source

router = APIRouter(prefix="/api", tags=["predictions"])

Name = Annotated[str, Query(description="An id or a label.")]


class Entity(Answer, EntityPage):
    pass


class Explained(Answer, Explanation):
    pass


@router.get("/entity")
async def get_entity(
    services: Answerer,
    entity: Name,
    k: Annotated[int, Query(ge=1, description="How many missing facts, and similar ones.")] = 10,
    per_relation: Annotated[int, Query(ge=1, description="How many known facts of each.")] = 50,
    run: RunChoice = None,
    dataset: DatasetChoice = None,
) -> Entity:
    """An entity's types, text, attributes, known and likeliest missing facts, and similar ones."""
    check_limit(services, "k", k, "max_k")
    check_limit(services, "per_relation", per_relation, "max_k")
    chosen, model = await choose_model(services, run, dataset, [entity])
    page = await to_thread.run_sync(model.entity, entity, k, per_relation)
    return Entity(**source(chosen, model.predictor) | vars(page))


@router.get("/explain")
async def explain_triple(
    services: Answerer,
    head: Name,
    relation: Name,
    tail: Name,
    side: Annotated[End, Query(description="The end that is ranked among others.")] = "tail",
    k: Annotated[int, Query(ge=1, description="How many new answers that outrank it.")] = 10,
    run: RunChoice = None,
    dataset: DatasetChoice = None,
) -> Explained:
    """Any triple's confidence, its paths, and the answers that outrank it."""
    check_limit(services, "k", k, "max_k")
    chosen, model = await choose_model(services, run, dataset, [head, tail], [relation])
    found = await to_thread.run_sync(model.explain, head, relation, tail, side, k)
    return Explained(**source(chosen, model.predictor), **vars(found))
