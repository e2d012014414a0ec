"""Ctrl-C stops the work that a command has started, as it would a program in this terminal."""

import signal
from collections.abc import Callable
from typing import TypeVar

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote.command import Report
from kgmodels_cli.terminal import say

INTERRUPTED = 130

Work = TypeVar("Work")


def interruptible(
    submit: Callable[[], Work],
    follow: Callable[[Work], Report],
    stop: Callable[[Work], str],
    other_way: Callable[[Work], str],
) -> Report:
    """`stop` says what became of the work, and `other_way` how else to stop it."""
    pressed = False

    def hold(*_: object) -> None:
        nonlocal pressed
        pressed = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    # A first Ctrl-C waits for the answer to the submission, or nobody would know what to cancel.
    signal.signal(signal.SIGINT, hold)
    work = submit()
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt
        return follow(work)
    except KeyboardInterrupt:
        try:
            say("Cancelling. Ctrl-C again leaves at once.")
            say(stop(work))
        except (KeyboardInterrupt, KgmodelsError):
            say(f"It may still be running. {other_way(work)} stops it.")
        raise typer.Exit(INTERRUPTED) from None
