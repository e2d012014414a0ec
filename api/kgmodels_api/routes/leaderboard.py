from typing import Annotated

from fastapi import APIRouter, Query
from kgmodels_store import datasets, standings

from kgmodels_api.deps import DATASET_HELP, Page, Paging, Shared
from kgmodels_api.run_view import Run, show_all

router = APIRouter(prefix="/api/leaderboard", tags=["leaderboard"])


@router.get("")
def get_leaderboard(
    services: Shared, dataset: Annotated[str, Query(description=DATASET_HELP)], window: Paging
) -> Page[Run]:
    """The succeeded runs of one dataset version, best filtered validation MRR first."""
    with services.database.read() as session:
        rows, total = standings.ranking(session, datasets.get(session, dataset).id, window)
        return Page(items=show_all(session, rows), total=total)
