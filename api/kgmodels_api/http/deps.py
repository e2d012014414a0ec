"""Parameters and dependencies that many routes take."""

from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Form, Path, Query, Request
from pydantic import BaseModel

from kgmodels_api.state.answering import Answering
from kgmodels_api.state.services import Services
from kgmodels_store.errors import LimitError
from kgmodels_store.storage.paging import Window
from kgmodels_store.tables import LARGEST_ID

T = TypeVar("T")
DEFAULT_PAGE_SIZE = 50
NO_NUL = r"^[^\x00]*$"  # PostgreSQL's text cannot hold one.
DATASET_HELP = "A dataset's id, `name@version`, or a name for its newest version."
CREATED_BY_HELP = "The token's name, the local user, or `kgmodels` for what it did by itself."

DatasetPath = Annotated[str, Path(description=DATASET_HELP)]
DatasetQuery = Annotated[str, Query(description=DATASET_HELP)]
DatasetFilter = Annotated[str | None, Query(description=DATASET_HELP)]
CreatorFilter = Annotated[str | None, Query(description=CREATED_BY_HELP)]
Replace = Annotated[
    bool, Form(description="Store it even if it shares few entities with the name's newest graph.")
]
IdPath = Annotated[int, Path(ge=1, le=LARGEST_ID)]


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int


async def _services(request: Request) -> Services:
    services: Services = request.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
Answerer = Annotated[Answering, Depends(_services)]
"""For a route that `serve --model` has too."""


def check_limit(services: Answering, what: str, value: int, setting: str) -> None:
    limit = getattr(services.settings, setting)
    if value > limit:
        raise LimitError(
            f"{what} is {value:,} and the limit is {limit:,}. "
            f"Ask for less, or raise KGMODELS_{setting.upper()}."
        )


async def _page_size(services: Shared, limit: Annotated[int | None, Query(ge=1)] = None) -> int:
    if limit is None:
        return min(DEFAULT_PAGE_SIZE, services.settings.max_page_size)
    check_limit(services, "limit", limit, "max_page_size")
    return limit


PageSize = Annotated[int, Depends(_page_size)]


async def _window(
    limit: PageSize, offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]
