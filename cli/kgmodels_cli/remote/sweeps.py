from typing import TYPE_CHECKING, Annotated

import typer

from kgmodels_cli.remote import describing, following, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import figure, table

if TYPE_CHECKING:
    from kgmodels_client import Client

group = typer.Typer(help="List sweeps, look into one, cancel or resume it.")

SweepId = Annotated[int, typer.Argument(help="The sweep's id.")]


@listing(group)
def list_sweeps(
    client: "Client",
    dataset: options.OnlyDataset = None,
    created_by: options.CreatedBy = None,
    limit: options.Limit = 50,
) -> Report:
    """List sweeps, newest first."""
    sweeps = client.sweeps.list(dataset, limit, created_by=created_by)
    rows = (
        {
            "sweep": sweep.id,
            "name": sweep.name,
            "dataset": describing.dataset(sweep),
            "model": sweep.plan.model,
            "status": sweep.status,
            "trials": f"{sweep.counts} of {sweep.trials}",
            "best valid MRR": figure(sweep.best.valid_mrr if sweep.best else None),
            "by": sweep.created_by,
        }
        for sweep in sweeps
    )
    return Report(sweeps, table(rows, "There are no such sweeps. `kgmodels sweep` starts one."))


@group.command()
@remote
def show(client: "Client", sweep: SweepId) -> Report:
    """The best configurations so far, and which settings mattered."""
    found = client.sweeps.get(sweep)
    return Report(found, describing.sweep(client, found))


@group.command()
@remote
def trials(client: "Client", sweep: SweepId) -> Report:
    """Every trial, in order."""
    found = client.sweeps.trials(sweep)
    rows = (
        {"trial": trial.number, "run": trial.id, "model": trial.model, "seed": trial.seed}
        | {"status": "pruned" if trial.pruned else trial.status, "epoch": trial.epoch}
        | {"valid MRR": figure(trial.valid_mrr), **trial.params}
        for trial in found
    )
    return Report(found, table(rows, "There are no trials yet."))


@group.command()
@remote
def wait(client: "Client", sweep: SweepId) -> Report:
    """Follow a sweep to its end. Ctrl-C leaves it running."""
    return following.attach(client, client.sweeps.get(sweep))


@group.command()
@remote
def cancel(client: "Client", sweep: SweepId) -> Report:
    """Stop a sweep and its unfinished trials."""
    found = client.sweeps.cancel(sweep)
    return Report(found, [f"Sweep {sweep} is {found.status}."])


@group.command()
@remote
def resume(client: "Client", sweep: SweepId, detach: options.Detach = False) -> Report:
    """Take a cancelled or failed sweep up again."""
    return following.start(client, lambda: client.sweeps.resume(sweep), detach)


@group.command()
@remote
def delete(client: "Client", sweep: SweepId, with_runs: options.WithRuns = False) -> Report:
    """Delete a sweep that has ended."""
    found = client.sweeps.get(sweep)
    client.sweeps.delete(found, with_runs=with_runs)
    return Report(found, [f"Sweep {sweep} is deleted."])
