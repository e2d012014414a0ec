from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from kgmodels_api.http.deps import Shared
from kgmodels_store import monitoring

router = APIRouter(tags=["operations"])


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(services: Shared) -> PlainTextResponse:
    """Runs, workers, storage and request times, in Prometheus's text format."""
    with services.database.read() as session:
        now = monitoring.snapshot(session)
    registry = CollectorRegistry()
    registry.register(services.request_seconds)
    for name, label, counts in (("runs", "status", now.runs), ("workers", "state", now.workers)):
        gauge = Gauge(f"kgmodels_{name}", f"How many {name} there are.", [label], registry=registry)
        for key, count in counts.items():
            gauge.labels(key).set(count)
    for name, meaning, value in (
        ("oldest_queued_seconds", "Age of the oldest queued run.", now.oldest_queued_seconds),
        ("stored_bytes", "Size of the stored graphs and checkpoints.", now.stored_bytes),
        ("model_cache_bytes", "Size of the models loaded in this process.", services.models.nbytes),
    ):
        Gauge(f"kgmodels_{name}", meaning, registry=registry).set(value)
    return PlainTextResponse(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
