"""The HTTP service."""

import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from starlette.types import StatefulLifespan

from kgmodels_api.datasets import benchmarks, drift, exploring, facts, uploads
from kgmodels_api.datasets import exports as dataset_exports
from kgmodels_api.datasets import routes as datasets
from kgmodels_api.http import errors, openapi
from kgmodels_api.http.guard import Guard
from kgmodels_api.http.timing import Timing
from kgmodels_api.http.unknown_inputs import refuse_unknown_inputs
from kgmodels_api.leaderboard import compare
from kgmodels_api.leaderboard import routes as leaderboard
from kgmodels_api.operations import health, metrics, workers
from kgmodels_api.runs import models, publishing, records, refits, repeats, reports, submissions
from kgmodels_api.runs import routes as runs
from kgmodels_api.serving import (
    aliases,
    batches,
    discoveries,
    explaining,
    exports,
    nearest,
    predict,
    query,
    reviews,
    rules,
    shortlists,
)
from kgmodels_api.state.services import Services
from kgmodels_api.sweeps import routes as sweeps
from kgmodels_api.sweeps import scheduler
from kgmodels_api.team import activity, preview, retrainer, retraining, storage, webhooks
from kgmodels_store import upkeep
from kgmodels_store.settings import Settings
from kgmodels_store.storage.periodic import repeating

STATIC = Path(__file__).parent / "static"
# Routes are tried in order, and predictions are what must be quickest.
PREDICTIONS = (predict, batches, nearest, query, explaining)
ROUTES = (
    *(*PREDICTIONS, aliases, discoveries, exports, rules, shortlists),
    *(datasets, uploads, benchmarks, exploring, facts, drift, reviews, dataset_exports),
    *(runs, submissions, refits, records, models, sweeps),
    *(activity, preview, retraining, storage),
    *(publishing, reports, repeats),
    *(leaderboard, compare, workers),
)


def create_app(settings: Settings) -> FastAPI:
    """Nothing connects until the app starts."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Services]]:
        services = Services(settings)
        # Workers do these too, but a run must not look alive when every worker is dead.
        with (
            upkeep.maintenance(services.database, settings.lease_seconds),
            repeating(lambda: scheduler.schedule(services), scheduler.ROUND_SECONDS),
            retrainer.running(services),
            webhooks.sending(services.database, settings),
        ):
            yield {"services": services}
        services.close()

    routers = [module.router for module in ROUTES]
    app = assemble(settings, lifespan, routers, [health.router, metrics.router])
    openapi.enrich(app)
    if STATIC.is_dir():
        # Windows' registry may call scripts plain text, which browsers then refuse to run.
        mimetypes.add_type("text/javascript", ".js")
        app.frontend("/", directory=STATIC, fallback="index.html")
    return app


def assemble(
    settings: Settings,
    lifespan: StatefulLifespan[FastAPI],
    routers: Sequence[APIRouter],
    monitored: Sequence[APIRouter],
) -> FastAPI:
    """Routes behind the guard, with our errors and our timing."""
    app = FastAPI(
        title="kgmodels",
        summary="Train, compare and serve knowledge-graph link prediction models.",
        version=version("kgmodels"),
        lifespan=lifespan,
        docs_url=None,  # These would load scripts from another host. The app's build has /docs.
        redoc_url=None,
        responses=errors.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in routers:
        app.include_router(router, dependencies=[Depends(refuse_unknown_inputs)])
    for router in monitored:  # Monitors add parameters of their own, which could change no answer.
        app.include_router(router)
    errors.handle_in(app)
    app.add_middleware(Guard, settings=settings)
    app.add_middleware(Timing)
    return app
