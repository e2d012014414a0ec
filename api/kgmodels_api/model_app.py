"""`kgmodels serve --model`: the service's prediction routes, with no database or worker."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from kgmodels_api.app import PREDICTIONS, assemble
from kgmodels_api.http.deps import Answerer
from kgmodels_api.operations.health import Health
from kgmodels_api.state.answering import Answering
from kgmodels_api.state.one_model import OneModel
from kgmodels_store.settings import Settings

monitoring = APIRouter(tags=["operations"])


@monitoring.get("/healthz")
@monitoring.get("/readyz", name="check_readiness")
async def check_health() -> Health:
    """The model is loaded before anything answers."""
    return Health()


@monitoring.get("/metrics", response_class=PlainTextResponse)
def get_metrics(services: Answerer) -> PlainTextResponse:
    registry = CollectorRegistry()
    registry.register(services.request_seconds)
    return PlainTextResponse(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def create_model_app(settings: Settings, folder: Path) -> FastAPI:
    model = OneModel(settings, folder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Answering]]:
        yield {"services": model}

    return assemble(settings, lifespan, [module.router for module in PREDICTIONS], [monitoring])
