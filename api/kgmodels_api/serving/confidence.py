"""When no new answer is likely. The browser and the command line both go by this."""

from collections.abc import Iterable

LIKELY = 0.1

UNLIKELY_HELP = f"Whether the best confidence among the new facts listed is under {LIKELY:.0%}."


def are_unlikely(confidences: Iterable[float | None]) -> bool:
    """Known facts have no confidence, nor has any answer of some runs. Those say nothing."""
    return max((c for c in confidences if c is not None), default=LIKELY) < LIKELY
