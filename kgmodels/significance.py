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
    """
    gains = other - baseline
    difference = float(gains.mean())
    half_width = margin(gains, ERROR_RATE / comparisons)
    if len(gains) < 2 or not gains.any():
        p_value = 1.0
    elif error := _standard_error(gains):
        p_value = 2 * float(stdtr(len(gains) - 1, -abs(difference) / error))
    else:
        p_value = 0.0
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


def _standard_error(values: Values) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
