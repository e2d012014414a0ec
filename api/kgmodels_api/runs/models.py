from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from kgmodels.catalogue import catalogue, resolve_config
from kgmodels.config import DEFAULT_MODEL
from kgmodels.errors import ConfigError
from kgmodels_api.http.deps import DatasetQuery, Page, Paging, Shared
from kgmodels_api.http.references import with_run_ids
from kgmodels_store.datasets import datasets

router = APIRouter(prefix="/api/models", tags=["models"])


class Recipe(BaseModel):
    name: str
    description: str


class Model(BaseModel):
    name: str
    title: str
    summary: str
    paper: str
    default: bool = Field(description="Whether a submission that names no model gets this one.")
    recipes: list[Recipe]
    config_schema: dict[str, Any] = Field(description="The JSON Schema of its settings.")


@router.get("")
def list_models(window: Paging) -> Page[Model]:
    """Each model, its recipes, and the JSON Schema of its settings."""
    return Page(items=window.of(_models()), total=len(_models()))


@router.get("/{model}/recipes/{recipe}")
def get_recipe(
    services: Shared,
    model: str,
    recipe: str,
    dataset: DatasetQuery,
    config: Annotated[str, Query(description="Overrides, as a JSON object.")] = "{}",
) -> dict[str, Any]:
    """The settings that a submission would get on this dataset, or why it would be refused."""
    try:
        overrides = TypeAdapter(dict[str, Any]).validate_json(config)
    except ValidationError:
        raise ConfigError('config must be a JSON object, such as {"dim": 64}.') from None
    with services.database.read() as session:
        row = datasets.get(session, dataset)
        overrides = with_run_ids(session, overrides, row.title)
    return resolve_config(model, recipe, overrides, row.stats).model_dump(mode="json")


@cache
def _models() -> list[Model]:
    return [
        Model(
            name=name,
            title=entry.title,
            summary=entry.summary,
            paper=entry.paper,
            default=name == DEFAULT_MODEL,
            recipes=[
                Recipe(name=key, description=r.description) for key, r in entry.recipes.items()
            ],
            config_schema=entry.config_class.model_json_schema(),
        )
        for name, entry in catalogue().items()
    ]
