"""When to give a trial up: asynchronous successive halving (Li et al. 2020), on validation MRR.

The constants were chosen by replaying unpruned sweeps of ComplEx and TransE on CoDEx-S. A late first
rung with a strict cut saved as much as an early one with a mild cut, and lost fewer slow starters.
"""

import math
from collections.abc import Sequence

from kgmodels.config import EmbeddingConfig, RunConfig

RUNGS = (0.2, 0.3, 0.5)
"""The shares of a trial's epochs after which it is judged."""
KEPT = 1 / 4
"""The share of the trials at a rung that go on."""
FEWEST_RIVALS = 2
TOLERANCE = 0.0002
"""A trial this close to the bar is level with it."""


def is_rung(epoch: int, config: RunConfig) -> bool:
    """Whether this epoch, which has validated, is the first to do so at or after a rung."""
    if not isinstance(config, EmbeddingConfig) or config.needed_runs() or epoch >= config.epochs:
        return False
    return any(epoch - config.validate_every < share * config.epochs <= epoch for share in RUNGS)


def missed_bar(mrr: float, rivals: Sequence[float]) -> float | None:
    """The MRR that a trial needed, if it fell short. `rivals` are others' bests by its epoch."""
    if len(rivals) < FEWEST_RIVALS:
        return None
    bar = sorted(rivals, reverse=True)[math.ceil(KEPT * len(rivals)) - 1]
    return bar if mrr < bar - TOLERANCE else None
