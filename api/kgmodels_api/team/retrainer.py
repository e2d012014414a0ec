"""Starting the retrainings that are due, and judging those that have ended.

Every API process does this and remembers nothing. Each step commits only if the order is as it
was read, so of several processes one takes it.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from anyio import to_thread
from sqlalchemy.orm import Session

from kgmodels.catalogue import read_config
from kgmodels.config import EmbeddingConfig, RunConfig
from kgmodels.errors import ConfigError, KgmodelsError
from kgmodels.graph.wording import count
from kgmodels.training.warm_start import cold_config
from kgmodels_api.http.errors import OUTAGES
from kgmodels_api.http.verdict import NotBetterError
from kgmodels_api.runs.submissions import Submission, submit_run
from kgmodels_api.serving import promotion
from kgmodels_api.state.services import Services
from kgmodels_store import activity, retrainings
from kgmodels_store.errors import QueueFullError
from kgmodels_store.runs import runs
from kgmodels_store.serving.aliases import CHAMPION
from kgmodels_store.tables import REFIT_SETTING, UNFINISHED, Retraining, Run

ROUND_SECONDS = 1.0
TAG = "retrained"

log = logging.getLogger(__name__)


class Overtaken(Exception):
    """Another process has taken this step, or someone has changed the order."""


@contextmanager
def running(services: Services) -> Iterator[None]:
    """From the event loop, since only its own threads can reach the loaded models."""

    async def repeat() -> None:
        while True:
            await asyncio.sleep(ROUND_SECONDS)
            try:
                await to_thread.run_sync(attend, services, abandon_on_cancel=True)
            except Exception as error:
                log.warning("Retraining failed and will be tried again: %s", error)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()


def attend(services: Services) -> None:
    with services.database.read() as session:
        orders = retrainings.standing(session)
    for order in orders:
        try:
            with suppress(Overtaken, QueueFullError):
                (_judge if order.run_id else _start)(services, order)
        except OUTAGES:
            raise
        except Exception as error:  # It would only recur, and other datasets must not wait.
            if not isinstance(error, KgmodelsError):
                log.exception("Retraining %s cannot go on.", order.dataset)
            with suppress(Overtaken), services.database.write() as session:
                row = _held(session, order)
                row.error, row.run_id = str(error), None
                summary = f"Retraining {order.dataset} has stopped until it is set again. {error}"
                activity.record(session, "retraining.failed", order.dataset, summary)


def _start(services: Services, order: Retraining) -> None:
    progress = retrainings.progress(services.database, order)
    if not progress.is_due or (champion := progress.champion) is None:
        return
    common: dict[str, Any] = {"dataset": order.dataset, "device": champion.device, "tags": [TAG]}
    # After a crash, or in another process, the same key gives the same run.
    key = f"retraining {order.created_at} {order.last_version} {champion.id}"
    kept = _as_it_answers(champion)
    try:
        warm = Submission(**common, start_from=champion.id, config=kept)
        made = submit_run(services, warm, f"{key} warm")
    except ConfigError:  # Such a model cannot start warm, or has seen what is now held out.
        config = _cold_settings(services, champion) | kept
        cold = Submission(**common, model=champion.model, recipe=champion.recipe, config=config)
        made = submit_run(services, cold, f"{key} cold")
    with services.database.write() as session:
        row = _held(session, order)
        row.run_id, row.last_version = made.id, made.dataset_version
        summary = (
            f"After {count(progress.changes or 0, 'change')} to {order.dataset}, run {made.id} "
            f"retrains run {champion.id}, {'from its weights' if made.start_from else 'afresh'}."
        )
        details = {"champion": champion.id, "changes": progress.changes}
        activity.record(
            session, "retraining.started", runs.get(session, made.id), summary, **details
        )


def _judge(services: Services, order: Retraining) -> None:
    with services.database.read() as session:
        run = runs.get(session, order.run_id or 0)
        has_champion = promotion.holder(session, order.dataset, CHAMPION) is not None
    if run.status in UNFINISHED:
        return

    def close(session: Session) -> None:
        _held(session, order).run_id = None

    if order.promote and has_champion and run.status == "succeeded":
        with suppress(NotBetterError):
            promotion.promote(services, order.dataset, CHAMPION, run.id, close)
    else:
        with services.database.write() as session:
            close(session)


def _held(session: Session, order: Retraining) -> Retraining:
    if (row := retrainings.locked(session, order)) is None:
        raise Overtaken
    return row


def _as_it_answers(champion: Run) -> dict[str, Any]:
    """A later refit has replaced what the champion's own settings say."""
    if (refit := champion.refit) and refit.status == "succeeded":
        return {"refit": REFIT_SETTING[refit.splits], "confidence": refit.confidence}
    return {}


def _cold_settings(services: Services, champion: Run) -> dict[str, Any]:
    config = read_config(champion.model, champion.config)
    if champion.start_from:
        config = cold_config(champion.model, config, champion.dataset.stats)
    settings = config.model_dump(mode="json")
    base_id = settings.pop("base_run", None)  # That is of an old version, so train another.
    if base_id and champion.origin == "trained":  # A notebook's number is of no run here.
        with services.database.read() as session:
            base = session.get(Run, base_id)
        if base and base.model == "complex" and not base.start_from:
            own = EmbeddingConfig.model_fields.keys() - RunConfig.model_fields.keys() | {"epochs"}
            settings |= {name: base.config[name] for name in own & base.config.keys()}
    return settings
