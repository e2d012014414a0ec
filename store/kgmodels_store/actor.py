"""Who is making the present change. The API sets it for each request, and every write reads it."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

SERVICE = "kgmodels"
"""For what nobody has just asked for, such as the end of a run or an automatic retraining."""
OPERATOR = "operator"
"""For KGMODELS_TOKEN, which has no name of its own."""

_actor = ContextVar("actor", default=SERVICE)


def current() -> str:
    return _actor.get()


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    earlier = _actor.set(name)
    try:
        yield
    finally:
        _actor.reset(earlier)


@cache
def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return "local user"
