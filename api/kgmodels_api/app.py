"""The HTTP service."""

import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI

from kgmodels_api import errors, openapi, routes, sweep_scheduler
from kgmodels_api.guard import Guard
from kgmodels_api.services import Services
from kgmodels_api.timing import Timing
from kgmodels_api.unknown_inputs import refuse_unknown_inputs
from kgmodels_store import upkeep
from kgmodels_store.settings import Settings

STATIC = Path(__file__).parent / "static"
# Monitors add parameters of their own, which could change no answer.
MONITORED = ("health", "metrics")


def create_app(settings: Settings) -> FastAPI:
    """Nothing connects until the app starts."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Services]]:
        services = Services(settings)
        # Workers do these too, but a run must not look alive when every worker is dead.
        with (
            upkeep.chores(services.database, settings.lease_seconds),
            upkeep.repeating(
                lambda: sweep_scheduler.schedule(services), sweep_scheduler.ROUND_SECONDS
            ),
        ):
            yield {"services": services}
        services.close()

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
    names = [module.name for module in pkgutil.iter_modules(routes.__path__)]
    # Routes are tried in order, and predictions are what must be quickest.
    for name in sorted(names, key=lambda name: name != "predict"):
        router = importlib.import_module(f"{routes.__name__}.{name}").router
        checks = [] if name in MONITORED else [Depends(refuse_unknown_inputs)]
        app.include_router(router, dependencies=checks)
    openapi.enrich(app)
    if STATIC.is_dir():
        app.frontend("/", directory=STATIC, fallback="index.html")
    errors.handle_in(app)
    app.add_middleware(Guard, settings=settings)
    app.add_middleware(Timing)
    return app
