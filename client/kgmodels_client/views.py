"""The ways to look at a leaderboard."""

from typing import Literal, TypedDict

Protocol = Literal["filtered", "raw"]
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


def checked(view: View) -> View:
    """The service passes over a parameter that it does not know, such as a misspelt filter."""
    if unknown := view.keys() - View.__annotations__.keys():
        raise TypeError(f"{min(unknown)!r} is none of: {', '.join(View.__annotations__)}.")
    return view
