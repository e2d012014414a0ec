"""When to give a trial up: asynchronous successive halving (Li et al. 2020), on validation MRR.

The rungs were chosen by replaying curves recorded on CoDEx-S. The first is late and mild, because a
strict early cut favours fast starters, and TPE then follows them.
"""

import math
from collections.abc import Sequence

from kgmodels.config import RunConfig, TrainingConfig

RUNGS = {0.16: 0.5, 0.33: 0.34, 0.5: 0.25}
"""After each share of its epochs, the share of the trials that a trial must be among to go on."""
FEWEST_PEERS = 2
TOLERANCE = 0.0002
"""A trial this close to the threshold is level with it."""


def share_kept(epoch: int, config: RunConfig) -> float | None:
    """None, unless this epoch, which has validated, is the first to do so at or after a rung."""
    if not isinstance(config, TrainingConfig) or config.needed_runs() or epoch >= config.epochs:
        return None
    before = epoch - config.validate_every
    passed = (kept for share, kept in RUNGS.items() if before < share * config.epochs <= epoch)
    return min(passed, default=None)


def rungs_reached(epoch: int, epochs: int) -> int:
    return sum(share * epochs <= epoch for share in RUNGS)


def missed_threshold(mrr: float, peers: Sequence[float], kept: float) -> float | None:
    """The MRR that a trial needed, if it fell short. `peers` are others' bests by its epoch."""
    if len(peers) < FEWEST_PEERS:
        return None
    threshold = sorted(peers, reverse=True)[math.ceil(kept * len(peers)) - 1]
    return threshold if mrr < threshold - TOLERANCE else None
