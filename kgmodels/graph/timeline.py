"""Splitting by time: train on the past, and hold out the latest facts."""

from collections.abc import Sequence

import numpy as np

from kgmodels.errors import GraphError
from kgmodels.graph.details import Values
from kgmodels.graph.graph import HELD_OUT, Graph
from kgmodels.graph.splitting import LEFT_OUT, TEST, TRAIN, VALID, Mask, Sides
from kgmodels.graph.wording import count

Starts = tuple[float, float]
"""The first date of valid and of test: infinite for one that gets no facts."""

LAST_STEP = 10**7
"""Dates below this many seconds are taken for numbered steps, and not for early 1970."""


def starts_for(dates: Values, wanted: tuple[int, int]) -> Starts:
    """Those that come nearest to the wanted sizes while no date lies in two splits."""
    days, counts = np.unique(dates[~np.isnan(dates)], return_counts=True)
    if len(days) <= sum(map(bool, wanted)):
        raise GraphError(
            f"`split_by=time` needs a date for each split, but the facts have {len(days)} "
            "different ones. If a column of dates was not recognised, set `date_column`."
        )
    starts, end = [np.inf, np.inf], len(days)
    for side in (1, 0):
        if wanted[side]:
            first = 1 + (side and bool(wanted[0]))  # The earlier splits need a date each.
            sizes = counts[first:end][::-1].cumsum()
            end -= 1 + int(np.abs(sizes - wanted[side]).argmin())
            starts[side] = float(days[end])
    return starts[0], starts[1]


def starts_of(graph: Graph) -> Starts:
    valid, test = (
        float(np.fmin.reduce(graph.dates_of(graph.triples(split)), initial=np.inf))
        if split in graph.drawn
        else np.inf
        for split in HELD_OUT
    )
    return valid, test


def sides_by_date(dates: Values, eligible: Mask, starts: Starts) -> Sides:
    """A fact without a date is in train. A late one that may not be held out is left out, since
    training on it would be a look into the future."""
    sides = np.select([dates >= starts[1], dates >= starts[0]], [TEST, VALID], TRAIN)
    return np.where(eligible | (sides == TRAIN), sides, LEFT_OUT).astype(np.int8)


def describe(sides: Sides, dates: Values, starts: Starts, noun: str) -> list[str]:
    parts = [
        f"{(sides == side).sum():,} for {split}, from {written([start])[0]} on"
        for side, split, start in zip((VALID, TEST), HELD_OUT, starts, strict=True)
        if start < np.inf
    ]
    notes = [f"Of {count(len(sides), noun)}, held out by time {', and '.join(parts)}."] * bool(
        parts
    )
    if undated := int(np.isnan(dates).sum()):
        notes.append(f"Trains on {count(undated, noun)} without a date.")
    if late := int((sides == LEFT_OUT).sum()):
        notes.append(f"Left out {count(late, noun)} of other relations from that time on.")
    return notes


def written(dates: Sequence[float]) -> list[str]:
    """As ISO 8601 in UTC, with a time only if one of them has it."""
    if all(0 <= date < LAST_STEP for date in dates):
        return [f"{date:.10g}" for date in dates]
    unit = "s" if any(date % 86_400 for date in dates) else "D"
    moments = np.array(dates).astype(np.int64).astype("datetime64[s]")
    texts: list[str] = moments.astype(f"datetime64[{unit}]").astype(str).tolist()
    return texts
