"""Keeping sweeps supplied with trials, and ending them. Every API process does this.

It remembers nothing. A proposal is worked out from the stored trials, with no lock held, and is
dropped if another process has added a trial meanwhile.
"""

import logging
from collections.abc import Sequence
from itertools import count
from statistics import fmean

from kgmodels.sweeps.pruning import rungs_reached
from kgmodels.sweeps.sampling import propose
from kgmodels.sweeps.search import Point, Search
from kgmodels.sweeps.studies import Outcome
from kgmodels_api.http.errors import OUTAGES
from kgmodels_api.state.services import Services
from kgmodels_store.errors import QueueFullError
from kgmodels_store.jobs import workers
from kgmodels_store.sweeps import sweeps, trials
from kgmodels_store.sweeps.sweeps import NewTrial
from kgmodels_store.sweeps.trials import Trial
from kgmodels_store.tables import UNFINISHED, Run, Sweep, Tag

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
        except Exception as error:  # Other sweeps must not wait for it.
            log.exception("Sweep %d cannot go on.", sweep_id)
            with services.database.write() as session:
                sweeps.fail(session, sweep_id, f"No further trial could be made. {error}")


def outcomes_of(sweep: Sweep, made: Sequence[Trial]) -> list[Outcome]:
    return [_outcome(seeds) for seeds in trials.by_configuration(sweep, made).values()]


def next_trials(sweep: Sweep, search: Search, made: Sequence[Trial]) -> list[NewTrial]:
    """The missing runs of the first configuration that lacks any. Empty if none is left to try.

    That is a new configuration, unless trials were deleted while the sweep was stopped.
    """
    stored, repeats = {trial.number for trial in made if not trial.deleted}, search.plan.repeats
    index = next(before for before in count() if before + 1 not in stored) // repeats
    point: Point | None
    if earlier := trials.by_configuration(sweep, made).get(index):
        point = Point(earlier[0].model, earlier[0].params)
    else:
        point = propose(search, outcomes_of(sweep, made), index * repeats)
    if point is None:
        return []
    # The recipe itself is the baseline, and a mean over surviving seeds would be a picked one.
    is_recipe = search.plan.uses_built_in_space and point == search.centre(point.model)
    prunable = search.plan.prune and search.plan.repeats == 1 and not is_recipe
    new = []
    seeds: list[int | None] = [*search.plan.seed_list] or [None]
    for number, seed in enumerate(seeds, start=index * repeats + 1):
        if number in stored:
            continue
        config = search.config(point, seed)
        run = Run(
            dataset_id=sweep.dataset_id,
            model=point.model,
            recipe=search.plan.recipe,
            overrides=config.model_dump(mode="json", include=set(search.overrides(point, seed))),
            config=config.model_dump(mode="json"),
            device=sweep.device,
            tags=[Tag(name=name) for name in sweep.tags],
            trial=number,
            prunable=prunable,
        )
        new.append((run, config.needed_runs()))
    return new


def _step(services: Services, sweep_id: int) -> bool:
    """Do one thing that the sweep needs, if it needs any."""
    with services.database.read() as session:
        sweep = sweeps.get(session, sweep_id)
        counts = trials.statuses(session, sweep_id)
        more = counts.total() < sweep.trials
        is_whole = counts.total() == sweep.proposed  # Deleted trials are made again, late or not.
        is_late = is_whole and sweeps.time_used(session, sweep) >= 1 and (more or counts["queued"])
        able = workers.able(workers.listing(session), sweep.device)
        wanted = SPARE_TRIALS + sum(not state.busy for state in able)
        is_short = more and counts["queued"] < wanted
        is_over = not more and not any(counts[status] for status in UNFINISHED)
        if sweep.status != "running" or not (is_late or is_short or is_over):
            return False
        made = trials.read(session, sweep) if is_short else []
    search = Search(sweep.plan, sweep.dataset.stats, sweep.spaces)
    new = next_trials(sweep, search, made) if is_short and not is_late else []
    with services.database.write() as session:
        added = sweeps.advance(session, sweep, new, services.settings.max_queue_length)
    for _ in range(added):
        services.broker.wake(needs_gpu=sweep.device == "cuda")
    return added > 0


def _outcome(seeds: Sequence[Trial]) -> Outcome:
    first = seeds[0]
    point = Point(first.model, first.params)
    if any(trial.status == "failed" for trial in seeds):
        return Outcome(point, 0.0, stopped_at=0)
    if first.pruned:  # Repeats are never pruned, so there is no other seed.
        return Outcome(point, first.valid_mrr, rungs_reached(first.epoch, first.epochs))
    if all(trial.status == "succeeded" for trial in seeds):
        return Outcome(point, fmean(trial.valid_mrr or 0.0 for trial in seeds))
    return Outcome(point, None)
