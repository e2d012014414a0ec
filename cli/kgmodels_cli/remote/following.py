"""Following a run or a sweep to its end."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

import typer

from kgmodels_cli.remote import describing
from kgmodels_cli.remote.command import Report
from kgmodels_cli.remote.interrupting import INTERRUPTED, interruptible
from kgmodels_cli.terminal import say

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from kgmodels_client import Client, Run, Sweep
    from kgmodels_client.records import Discovery

BRIEF_WAIT_SECONDS = 5

Work: TypeAlias = "Run | Sweep"


def start(client: "Client", submit: Callable[[], Work], detach: bool) -> Report:
    """Submit a run or a sweep, and see it through. Ctrl-C cancels it."""

    def follow(work: Work) -> Report:
        if detach:
            advice = f"{_command('wait', work)} follows it."
            return Report(work, [f"{_title(work)} is {work.status}. {advice}"])
        model = f": {work.model}" if _is_run(work) else ""
        say(f"{_title(work)}{model} on {describing.dataset(work)}. Ctrl-C cancels it.")
        return _to_end(client, work)

    def stop(work: Work) -> str:
        ended = _cancelled(client, work)
        if ended.status != "cancelled":
            return f"{_title(work)} had already {ended.status}."
        epoch = f" at epoch {ended.epoch}" if _is_run(ended) else ""
        return f"{_title(work)} is cancelled{epoch}. {_command('resume', work)} goes on from there."

    return interruptible(submit, follow, stop, lambda work: _command("cancel", work))


def attach(client: "Client", work: Work) -> Report:
    """Follow what another command has started. Ctrl-C only stops looking."""
    try:
        return _to_end(client, work)
    except KeyboardInterrupt:
        say(f"{_title(work)} goes on.")
        raise typer.Exit(INTERRUPTED) from None


def _is_run(work: Work) -> "TypeIs[Run]":
    from kgmodels_client import Run

    return isinstance(work, Run)


def _title(work: Work) -> str:
    return f"{type(work).__name__} {work.id}"


def _command(verb: str, work: Work) -> str:
    program = "kgmodels" if _is_run(work) else "kgmodels sweeps"
    return f"`{program} {verb} {work.id}`"


def _cancelled(client: "Client", work: Work) -> Work:
    """Cancel it, and return it as it has ended. It may have ended by itself."""
    from kgmodels_client import ServiceError

    kind = client.runs if _is_run(work) else client.sweeps
    try:
        kind.cancel(work.id)
    except ServiceError as error:
        if error.status != 409:
            raise
    *_, ended = kind.watch(work.id)
    return ended


def _to_end(client: "Client", work: Work) -> Report:
    return _run_to_end(client, work) if _is_run(work) else _sweep_to_end(client, work)


def _run_to_end(client: "Client", run: "Run") -> Report:
    """A terminal gets a progress bar, and a file or a pipe the run's log."""
    from kgmodels_client import RunError

    if not sys.stderr.isatty():
        # A later attempt's log is read from its end, so a pause here would skip lines.
        states = client.runs.watch(run, BRIEF_WAIT_SECONDS)
        if reason := run.waiting_for if run.attempt else lasting_wait(states):
            say(f"Waiting for: {reason}")
        for line in client.runs.log(run, tail=0 if run.attempt else None, follow=True):
            say(line.text)
    try:
        run = client.runs.wait(run)
    except RunError as error:
        return Report(error.run, [], f"{error} `kgmodels logs {run.id}` has its log.")
    return Report(run, describing.outcome(run))


def lasting_wait(states: "Iterator[Run | Discovery]") -> str | None:
    """Why a job stays queued. A service that has just started has no worker for a few seconds."""
    from kgmodels_client import WaitTimeoutError

    reason = None
    with suppress(WaitTimeoutError):
        for now in states:
            if not (reason := now.waiting_for):
                break
    return reason


def _sweep_to_end(client: "Client", sweep: "Sweep") -> Report:
    from kgmodels_client import NotSucceededError
    from kgmodels_client.sweeps import caption

    if not sys.stderr.isatty():
        for line, _ in groupby(": ".join(caption(now)) for now in client.sweeps.watch(sweep)):
            say(line)
    failure = None
    try:
        sweep = client.sweeps.wait(sweep)
        if sweep.best and (best := client.runs.get(sweep.best.runs[0])).is_refitting:
            say(f"Refitting its best run, {best.id}.")
            client.runs.wait_for_refit(best)
    except NotSucceededError as error:
        sweep, failure = client.sweeps.get(sweep), str(error)
    if sweep.counts.failed and not any(sweep.spaces.values()):
        # A search is meant to meet bad settings. A mean over seeds is not meant to lack some.
        failure = failure or f"{sweep.counts.failed} of the runs of sweep {sweep.id} failed."
    return Report(sweep, describing.sweep(client, sweep), failure)
