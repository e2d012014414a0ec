"""The ways to look at a leaderboard."""

from typing import Literal, TypedDict

Protocol = Literal["filtered", "raw", "typed", "listed"]
Side = Literal["both", "head", "tail"]


class View(TypedDict, total=False):
    protocol: Protocol
    side: Side
    sort: str
    """`valid_mrr` by default; a test metric's name, `training_seconds` or `parameter_count`."""
    order: Literal["asc", "desc"] | None
    model: str | None
    tag: str | None
    search: str | None
    group_seeds: bool
    """Average the runs that differ only by seed."""
