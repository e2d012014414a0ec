"""When to give a trial up: asynchronous successive halving (Li et al. 2020), on validation MRR.

The rungs were chosen by replaying curves recorded on CoDEx-S. The first is late and mild, because a
strict early cut favours fast starters, and TPE then follows them.
"""

import math
from collections.abc import Sequence

from kgmodels.config import EmbeddingConfig, RunConfig

RUNGS = {0.16: 0.5, 0.33: 0.34, 0.5: 0.25}
"""After each share of its epochs, the share of the trials that a trial must be among to go on."""
FEWEST_RIVALS = 2
TOLERANCE = 0.0002
"""A trial this close to the bar is level with it."""


def share_kept(epoch: int, config: RunConfig) -> float | None:
    """None, unless this epoch, which has validated, is the first to do so at or after a rung."""
    if not isinstance(config, EmbeddingConfig) or config.needed_runs() or epoch >= config.epochs:
        return None
    before = epoch - config.validate_every
    passed = (kept for share, kept in RUNGS.items() if before < share * config.epochs <= epoch)
    return min(passed, default=None)


def missed_bar(mrr: float, rivals: Sequence[float], kept: float) -> float | None:
    """The MRR that a trial needed, if it fell short. `rivals` are others' bests by its epoch."""
    if len(rivals) < FEWEST_RIVALS:
        return None
    bar = sorted(rivals, reverse=True)[math.ceil(kept * len(rivals)) - 1]
    return bar if mrr < bar - TOLERANCE else None
