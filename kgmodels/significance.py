"""How much of an MRR, or of a difference between two, is the luck of which triples were held out.

The unit is the triple, not the query: a triple's head and tail ranks rise and fall together, and
counting them as two independent draws would make every interval too narrow.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Protocol = Literal["filtered", "raw", "typed", "listed"]
"""The last two are filtered, and rank among entities of the right type or on a user's list."""
PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol)
NARROWED = PROTOCOLS[2:]
Side = Literal["both", "head", "tail"]
SIDES = {"both": slice(0, 2), "head": slice(0, 1), "tail": slice(1, 2)}
Values = NDArray[np.float64]

ERROR_RATE = 0.05


@dataclass(frozen=True)
class PairedTest:
    difference: float
    low: float
    high: float
    p_value: float
    significant: bool
    wins: int
    losses: int
    ties: int


def reciprocal_ranks(ranks: NDArray[np.float32], protocol: Protocol, side: Side) -> Values:
    """One value per triple from `Evaluation.ranks`; their mean is the MRR."""
    chosen = ranks[PROTOCOLS.index(protocol), SIDES[side]].astype(np.float64)
    per_triple: Values = (1 / chosen).mean(axis=0)
    return per_triple


def margin(values: Values, error_rate: float = ERROR_RATE) -> float:
    """Half the width of Student's interval for the mean. One value could mean anything."""
    if len(values) < 2:
        return 1.0
    return float(stdtrit(len(values) - 1, 1 - error_rate / 2)) * _standard_error(values)


def paired_test(baseline: Values, other: Values, comparisons: int = 1) -> PairedTest:
    """Student's paired t-test of `other - baseline`, two-sided.

    Among several `comparisons` one would stand out by chance more often than 5% of the time, so
    the interval and the p-value both carry Bonferroni's correction.

    Either may have a row for each of several seeds. Their means are then compared, and the luck of
    the seeds adds to that of the triples.
    """
    seeds = np.atleast_2d(baseline), np.atleast_2d(other)
    gains = seeds[1].mean(axis=0) - seeds[0].mean(axis=0)
    difference = float(gains.mean())
    if len(gains) < 2:
        half_width, p_value = 1.0, 1.0
    elif variances := [(v, df) for v, df in _variances(gains, *seeds) if v]:
        total = sum(variance for variance, _ in variances)
        # Welch and Satterthwaite's degrees of freedom for a sum of variances.
        freedom = 1 / sum((variance / total) ** 2 / df for variance, df in variances)
        half_width = float(stdtrit(freedom, 1 - ERROR_RATE / comparisons / 2) * np.sqrt(total))
        p_value = 2 * float(stdtr(freedom, -abs(difference) / np.sqrt(total)))
    else:
        half_width, p_value = 0.0, float(not difference)
    p_value = min(1.0, p_value * comparisons)
    return PairedTest(
        difference=difference,
        low=max(-1.0, difference - half_width),
        high=min(1.0, difference + half_width),
        p_value=p_value,
        significant=p_value < ERROR_RATE,
        wins=int((gains > 0).sum()),
        losses=int((gains < 0).sum()),
        ties=int((gains == 0).sum()),
    )


def _variances(gains: Values, *sides: Values) -> list[tuple[float, int]]:
    """Each part of the variance of the mean gain, with its degrees of freedom."""
    parts = [(_standard_error(gains) ** 2, len(gains) - 1)]
    groups = [side.mean(axis=1) for side in sides if len(side) > 1]
    lone_runs = len(sides) - len(groups)  # Each is taken to vary as the other side's seeds do.
    for means in groups:
        parts.append((float(means.var(ddof=1)) * (1 / len(means) + lone_runs), len(means) - 1))
    return parts


def _standard_error(values: Values) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
