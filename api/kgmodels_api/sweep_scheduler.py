"""Keeping sweeps supplied with trials, and ending them. Every API process does this.

It remembers nothing. A proposal is worked out from the stored trials, with no lock held, and is
dropped if another process has added a trial meanwhile.
"""

import logging
from collections.abc import Sequence
from statistics import fmean

from sqlalchemy.orm import Session

from kgmodels.sweeps.sampling import propose
from kgmodels.sweeps.search import Point, Search
from kgmodels.sweeps.studies import Outcome
from kgmodels_api.errors import OUTAGES
from kgmodels_api.services import Services
from kgmodels_store import sweeps, trials, workers
from kgmodels_store.errors import QueueFullError
from kgmodels_store.sweeps import NewTrial
from kgmodels_store.tables import UNFINISHED, Run, Sweep, Tag
from kgmodels_store.trials import Trial

ROUND_SECONDS = 0.25
SPARE_TRIALS = 2
"""Queued beyond what idle workers need. More would be chosen with less known."""

log = logging.getLogger(__name__)


def schedule(services: Services) -> None:
    with services.database.read() as session:
        ids = sweeps.running(session)
    for sweep_id in ids:
        try:
            while _step(services, sweep_id):
                pass
        except QueueFullError:
            pass  # It has room again in a later round.
        except OUTAGES:
            raise
        except Exception as error:  # Such as a deleted base run. Other sweeps must not wait for it.
            log.exception("Sweep %d cannot go on.", sweep_id)
            with services.database.write() as session:
                sweeps.fail(session, sweep_id, f"No further trial could be made. {error}")


def outcomes_of(session: Session, sweep: Sweep) -> list[Outcome]:
    return [_outcome(seeds) for seeds in trials.by_configuration(session, sweep)]


def next_trials(sweep: Sweep, search: Search, outcomes: Sequence[Outcome]) -> list[NewTrial]:
    """The next configuration's runs, one per seed. Empty if nothing is left to try."""
    point = propose(search, outcomes, sweep.proposed)
    if point is None:
        return []
    # The recipe itself is the yardstick, and a mean over surviving seeds would be a picked one.
    is_recipe = search.plan.uses_built_in_space and point == search.centre(point.model)
    prunable = search.plan.prune and search.plan.repeats == 1 and not is_recipe
    made = []
    seeds: list[int | None] = [*search.plan.seed_list] or [None]
    for seed in seeds:
        config = search.config(point, seed)
        run = Run(
            dataset_id=sweep.dataset_id,
            model=point.model,
            recipe=search.plan.recipe,
            overrides=config.model_dump(mode="json", include=set(search.overrides(point, seed))),
            config=config.model_dump(mode="json"),
            device=sweep.device,
            tags=[Tag(name=name) for name in sweep.tags],
            prunable=prunable,
        )
        made.append((run, config.needed_runs()))
    return made


def _step(services: Services, sweep_id: int) -> bool:
    """Do one thing that the sweep needs, if it needs any."""
    with services.database.read() as session:
        sweep = sweeps.get(session, sweep_id)
        counts = trials.statuses(session, sweep_id)
        more = sweep.proposed < sweep.trials
        is_late = sweeps.time_used(session, sweep) >= 1 and (more or counts["queued"] > 0)
        able = workers.able(workers.listing(session), sweep.device)
        wanted = SPARE_TRIALS + sum(not sighting.busy for sighting in able)
        is_short = more and counts["queued"] < wanted
        is_over = not more and not any(counts[status] for status in UNFINISHED)
        if sweep.status != "running" or not (is_late or is_short or is_over):
            return False
        outcomes = outcomes_of(session, sweep) if is_short else []
    search = Search(sweep.plan, sweep.dataset.stats, sweep.spaces)
    made = next_trials(sweep, search, outcomes) if is_short and not is_late else []
    with services.database.write() as session:
        added = sweeps.advance(session, sweep, made, services.settings.max_queue_length)
    for _ in range(added):
        services.broker.wake(needs_gpu=sweep.device == "cuda")
    return added > 0


def _outcome(seeds: Sequence[Trial]) -> Outcome:
    point = Point(seeds[0].model, seeds[0].params)
    if any(trial.status == "failed" for trial in seeds):
        return Outcome(point, 0.0)
    if all(trial.status == "succeeded" or trial.pruned for trial in seeds):
        return Outcome(point, fmean(trial.valid_mrr or 0.0 for trial in seeds))
    return Outcome(point, None)
