"""Waiting for runs and sweeps, and what Ctrl-C does meanwhile."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import describing
from kgmodels_cli.remote.command import Report
from kgmodels_cli.terminal import say

if TYPE_CHECKING:
    from kgmodels_client import Client, Run, Sweep

INTERRUPTED = 130
BRIEF_WAIT_SECONDS = 5

Work = TypeVar("Work")


def own_run(client: "Client", submit: Callable[[], "Run"], detach: bool) -> Report:
    """Submit a run and see it through. Ctrl-C stops it, as it would a training in this terminal."""

    def follow(run: "Run") -> Report:
        if detach:
            advice = f"`kgmodels wait {run.id}` follows it."
            return Report(run, [f"Run {run.id} is {run.outcome}. {advice}"])
        say(f"Run {run.id}: {run.model} on {describing.dataset(run)}. Ctrl-C cancels it.")
        return run_to_end(client, run)

    def stop(run: "Run") -> str:
        ended = cancelled(client.runs, run)
        if ended.status != "cancelled":
            return f"Run {run.id} had already {ended.status}."
        return (
            f"Run {run.id} is cancelled at epoch {ended.epoch}. "
            f"`kgmodels resume {run.id}` goes on from there."
        )

    return interruptible(submit, follow, stop, lambda run: f"`kgmodels cancel {run.id}`")


def own_sweep(client: "Client", submit: Callable[[], "Sweep"], detach: bool) -> Report:
    def follow(sweep: "Sweep") -> Report:
        if detach:
            advice = f"`kgmodels sweeps wait {sweep.id}` follows it."
            return Report(sweep, [f"Sweep {sweep.id} is {sweep.status}. {advice}"])
        say(f"Sweep {sweep.id} on {describing.dataset(sweep)}. Ctrl-C cancels it.")
        return sweep_to_end(client, sweep)

    def stop(sweep: "Sweep") -> str:
        ended = cancelled(client.sweeps, sweep)
        if ended.status != "cancelled":
            return f"Sweep {sweep.id} had already {ended.status}."
        return f"Sweep {sweep.id} is cancelled. `kgmodels sweeps resume {sweep.id}` goes on."

    return interruptible(submit, follow, stop, lambda sweep: f"`kgmodels sweeps cancel {sweep.id}`")


def interruptible(
    submit: Callable[[], Work],
    follow: Callable[[Work], Report],
    stop: Callable[[Work], str],
    other_way: Callable[[Work], str],
) -> Report:
    presses = []

    def hold(*_: object) -> None:
        presses.append(signal.signal(signal.SIGINT, signal.default_int_handler))

    # A first Ctrl-C waits for the answer to the submission, or nobody would know what to cancel.
    signal.signal(signal.SIGINT, hold)
    work = submit()
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if presses:
            raise KeyboardInterrupt
        return follow(work)
    except KeyboardInterrupt:
        try:
            say("Cancelling. Ctrl-C again leaves at once.")
            say(stop(work))
        except (KeyboardInterrupt, KgmodelsError):
            say(f"It may still be running. {other_way(work)} stops it.")
        raise typer.Exit(INTERRUPTED) from None


def cancelled(resource: Any, work: Work) -> Work:
    """Cancel a run or a sweep, and return it as it has ended. It may have ended by itself."""
    from kgmodels_client import ServiceError

    try:
        resource.cancel(work)
    except ServiceError as error:
        if error.status != 409:
            raise
    ended: Work
    *_, ended = resource.watch(work)
    return ended


def run_to_end(client: "Client", run: "Run") -> Report:
    """A terminal gets a progress bar, and a file or a pipe the run's log."""
    from kgmodels_client import RunError

    if not sys.stderr.isatty():
        # A later attempt's log is read from its end, so a pause here would skip lines.
        if reason := run.waiting_for if run.attempt else lasting_wait(client, run):
            say(f"Waiting for: {reason}")
        for line in client.runs.log(run, tail=0 if run.attempt else None, follow=True):
            say(line.text)
    try:
        run = client.runs.wait(run)
    except RunError as error:
        return Report(error.run, [], f"{error} `kgmodels logs {run.id}` has its log.")
    return Report(run, describing.outcome(run))


def lasting_wait(client: "Client", run: "Run") -> str | None:
    """Why a run stays queued. A service that has just started has no worker for a few seconds."""
    from kgmodels_client import WaitTimeoutError

    with suppress(WaitTimeoutError):
        for now in client.runs.watch(run, BRIEF_WAIT_SECONDS):
            run = now
            if not run.waiting_for:
                break
    return run.waiting_for


def sweep_to_end(client: "Client", sweep: "Sweep") -> Report:
    from kgmodels_client import NotSucceededError
    from kgmodels_client.sweeps import caption

    if not sys.stderr.isatty():
        for line, _ in groupby(": ".join(caption(now)) for now in client.sweeps.watch(sweep)):
            say(line)
    failure = None
    try:
        sweep = client.sweeps.wait(sweep)
    except NotSucceededError as error:
        sweep, failure = client.sweeps.get(sweep), str(error)
    if sweep.counts.failed and not any(sweep.spaces.values()):
        # A search is meant to meet bad settings. A mean over seeds is not meant to lack some.
        failure = failure or f"{sweep.counts.failed} of the runs of sweep {sweep.id} failed."
    return Report(sweep, describing.sweep(client, sweep), failure)


def watched(follow: Callable[[], Report], title: str) -> Report:
    """Follow what another command has started. Ctrl-C only stops looking."""
    try:
        return follow()
    except KeyboardInterrupt:
        say(f"{title} goes on.")
        raise typer.Exit(INTERRUPTED) from None
