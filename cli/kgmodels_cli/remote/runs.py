"""Commands on runs that exist: `runs` and its subcommands, `wait`, `logs`, `cancel`, `refit`."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from kgmodels.errors import QueryError
from kgmodels_cli.remote import describing, following, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.remote.interrupting import interruptible
from kgmodels_cli.terminal import facts, figure, say, table

if TYPE_CHECKING:
    from kgmodels_client import Client, Run

app = typer.Typer()
group = typer.Typer(help="List runs, look into one, annotate or delete it.")


@app.command()
@remote
def wait(client: "Client", run: options.Run) -> Report:
    """Follow a run to its end. Exits with 1 unless it succeeds; Ctrl-C leaves it running."""
    return following.attach(client, client.runs.get(run))


@app.command()
@remote
def logs(
    client: "Client",
    run: options.Run,
    follow: Annotated[bool, options.flag("--follow", "Go on until the run ends.", "-f")] = False,
    tail: Annotated[int | None, Option(min=0, help="Only this many lines, from the end.")] = None,
) -> Report:
    """Print a run's log. With --json, each line is an object."""
    lines = client.runs.log(run, tail=tail, follow=follow)
    return Report(lines, (f"{line.at.astimezone():%H:%M:%S}  {line.text}" for line in lines))


@app.command()
@remote
def cancel(client: "Client", run: options.Run) -> Report:
    """Stop a run. It saves its state, so `resume` loses nothing."""
    *_, ended = client.runs.watch(client.runs.cancel(run))
    return Report(ended, [f"Run {ended.id}: {ended.outcome} at epoch {ended.epoch}."])


@app.command()
@remote
def refit(
    client: "Client",
    run: options.Run,
    splits: Annotated[
        Literal["all", "drawn", "none"],
        Option(help="Which of valid and test to answer from. drawn keeps given ones held out."),
    ] = "all",
    no_confidence: Annotated[bool, options.flag("--no-confidence", "Fit no confidence.")] = False,
    detach: options.Detach = False,
) -> Report:
    """Make a succeeded run answer from every fact, with a confidence. Its metrics stay."""

    def submit() -> "Run":
        return client.runs.refit(run, splits, confidence=not no_confidence)

    def follow(queued: "Run") -> Report:
        if detach:
            return Report(queued, [f"The refit of run {queued.id} is queued."])
        say(f"A worker refits run {queued.id} as soon as it is free. Ctrl-C cancels that.")
        done = client.runs.wait_for_refit(queued)
        return Report(done, describing.answering(client, done))

    def stop(queued: "Run") -> str:
        client.runs.cancel_refit(queued)
        return f"Run {queued.id} is no longer being refitted."

    return interruptible(submit, follow, stop, lambda _: "The run's page in the browser")


@listing(group)
def list_runs(
    client: "Client",
    dataset: options.OnlyDataset = None,
    status: Annotated[
        list[str] | None,
        options.repeated("--status", "queued, running, succeeded, failed or cancelled."),
    ] = None,
    model: options.OnlyModel = None,
    tag: options.OnlyTag = None,
    sweep: Annotated[int | None, Option(help="Only this sweep's trials.")] = None,
    created_by: options.CreatedBy = None,
    limit: options.Limit = 50,
) -> Report:
    """List runs, newest first."""
    runs = client.runs.list(
        dataset,
        status=status or (),
        model=model,
        tag=tag,
        sweep=sweep,
        created_by=created_by,
        limit=limit,
    )
    rows = (
        {
            "run": run.id,
            "dataset": describing.dataset(run),
            "model": run.model,
            "status": run.outcome,
            "origin": describing.origin(run),
            "epoch": run.epoch_of_all,
            "valid MRR": figure(run.valid.mrr if run.valid else None),
            "self-reported valid MRR": figure((run.reported or {}).get("valid_mrr")),
            "submitted": run.created_at,
            "by": run.created_by,
            "sweep": run.sweep_id,
            "aliases": run.aliases,
            "tags": run.tags,
        }
        for run in runs
    )
    return Report(runs, table(rows, "There are no such runs. `kgmodels train` starts one."))


@group.command()
@remote
def show(client: "Client", run: options.Run) -> Report:
    """A run's state, settings and metrics, and which model answers."""
    found = client.runs.get(run)
    return Report(found, describing.run(client, found))


@group.command()
@remote
def curve(client: "Client", run: options.Run) -> Report:
    """Loss and validation metrics per epoch."""
    epochs = client.runs.epochs(run)
    rows = (
        {"epoch": epoch.epoch, "loss": figure(epoch.loss)}
        | {"seconds": figure(epoch.seconds, digits=2)}
        | describing.metrics(epoch.valid, split="valid")
        | {f"self-reported {name}": figure(value) for name, value in (epoch.reported or {}).items()}
        for epoch in epochs
    )
    return Report(epochs, table(rows, "No epoch has ended yet."))


@group.command()
@remote
def results(
    client: "Client",
    run: options.Run,
    split: options.Split = "test",
    protocol: options.Protocol = "filtered",
    side: options.Side = "both",
) -> Report:
    """Metrics per relation."""
    found = client.runs.results(run, split)
    if any(getattr(row.metrics, protocol) is None for row in found.per_relation):
        raise QueryError(f"This run has no {protocol} ranks.")
    rows = (
        {"relation": row.relation, "kind": row.kind, "triples": row.triples}
        | describing.metrics(getattr(getattr(row.metrics, protocol), side), split=split)
        for row in found.per_relation
    )
    return Report(found, table(rows))


@group.command()
@remote
def details(client: "Client", run: options.Run) -> Report:
    """What the model says of itself, such as its best rules or an ensemble's weights."""
    found = client.runs.details(run)
    return Report(found, json.dumps(found, indent=2, ensure_ascii=False).split("\n"))


@group.command()
@remote
def annotate(
    client: "Client",
    run: options.Run,
    tags: options.Tags = None,
    add_tags: Annotated[list[str] | None, options.repeated("--add-tag", "A tag to add.")] = None,
    remove_tags: Annotated[
        list[str] | None, options.repeated("--remove-tag", "A tag to take off.")
    ] = None,
    notes: options.Notes = None,
) -> Report:
    """Change a run's tags or notes. --tag replaces all its tags, and --tag '' leaves none."""
    changed = client.runs.annotate(
        run,
        tags=tags and filter(None, tags),
        add_tags=add_tags or (),
        remove_tags=remove_tags or (),
        notes=notes,
    )
    return Report(changed, facts({"run": changed.id, "tags": changed.tags, "notes": changed.notes}))


@group.command()
@remote
def delete(client: "Client", run: options.Run) -> Report:
    """Delete a run that has ended, with its model."""
    found = client.runs.get(run)
    client.runs.delete(found)
    return Report(found, [f"Run {found.id} is deleted."])
