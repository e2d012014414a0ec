"""Commands that start runs."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kgmodels.errors import ConfigError
from kgmodels_cli.remote import following, options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.configuration import read_request
from kgmodels_cli.remote.graphs import Reading, dataset_for, split_source

if TYPE_CHECKING:
    from kgmodels_client import Client

app = typer.Typer()

SHARED_FIELDS = {"dataset", "model", "recipe", "device", "tags", "seeds"}
RUN_FIELDS = SHARED_FIELDS | {"notes", "start_from"}
SWEEP_FIELDS = SHARED_FIELDS | {"name", "space", "sampler", "sampler_seed"}
SWEEP_FIELDS |= {"trials", "seconds", "prune"}

Words = Annotated[
    list[str] | None,
    Argument(
        metavar="GRAPH KEY=VALUE",
        help="A dataset, a public benchmark, or a file or folder to upload; then settings.",
    ),
]


@app.command()
@remote
def train(
    client: "Client",
    words: Words = None,
    config: options.ConfigFile = None,
    model: Annotated[
        str | None, Option("--model", "-m", help="By default evidence; see `kgmodels models`.")
    ] = None,
    recipe: options.Recipe = None,
    seeds: options.Seeds = None,
    start_from: Annotated[str | None, Option(help="A run whose weights to begin with.")] = None,
    device: options.Device = None,
    tags: options.Tags = None,
    notes: options.Notes = None,
    replace: options.Replace = False,
    detach: options.Detach = False,
    *,
    reading: Reading,
) -> Report:
    """Train a model, and follow it to its end.

    For example: `kgmodels train triples.csv --model complex dim=128 epochs=50`

    Exits with 1 unless the run succeeds. Ctrl-C cancels the run, which `resume` takes up again.
    """
    source, words = split_source(words)
    chosen = {"model": model, "recipe": recipe, "seeds": seeds, "start_from": start_from}
    request = read_request(
        config, words, RUN_FIELDS, dataset=source, device=device, tags=tags, notes=notes, **chosen
    )
    if "seeds" in request and (others := request.keys() & RUN_FIELDS - SHARED_FIELDS):
        raise ConfigError(f"seeds and {min(others)} cannot go together. Leave one out.")
    request["dataset"] = dataset_for(client, request.get("dataset"), replace, **reading.given())
    kind = client.sweeps if "seeds" in request else client.runs
    return following.start(client, lambda: kind.submit(**request), detach)


@app.command()
@remote
def sweep(
    client: "Client",
    words: Words = None,
    config: options.ConfigFile = None,
    model: Annotated[
        str | None, Option("--model", "-m", help="One, or several with commas.")
    ] = None,
    recipe: options.Recipe = None,
    trials: Annotated[int | None, Option(help="How many runs. By default 30, or a grid.")] = None,
    seconds: Annotated[float | None, Option(help="Start no new trial after this long.")] = None,
    sampler: Annotated[str | None, Option(help="tpe (the default), random or grid.")] = None,
    seeds: options.Seeds = None,
    no_prune: Annotated[bool, options.flag("--no-prune", "Let weak trials finish.")] = False,
    name: Annotated[str | None, Option(help="The sweep's name.")] = None,
    device: options.Device = None,
    tags: options.Tags = None,
    replace: options.Replace = False,
    detach: options.Detach = False,
) -> Report:
    """Search for the best settings, and follow the search to its end.

    A setting is fixed (dim=128), chosen from a list (dropout=0,0.2), or drawn from a range
    (damping=0..0.5, learning_rate=0.01..1:log). With no list or range, the model's built-in space
    is searched.
    """
    source, words = split_source(words)
    budget = {"trials": trials, "seconds": seconds, "prune": False if no_prune else None}
    chosen = {"model": model, "recipe": recipe, "seeds": seeds, "sampler": sampler, **budget}
    request = read_request(
        config, words, SWEEP_FIELDS, dataset=source, name=name, device=device, tags=tags, **chosen
    )
    request["dataset"] = dataset_for(client, request.get("dataset"), replace)
    return following.start(client, lambda: client.sweeps.submit(**request), detach)


@app.command()
@remote
def resume(client: "Client", run: options.Run, detach: options.Detach = False) -> Report:
    """Take a cancelled or failed run up again, from its last saved state."""
    return following.start(client, lambda: client.runs.resume(run), detach)


@app.command()
@remote
def extend(
    client: "Client",
    run: options.Run,
    epochs: Annotated[int, Option(help="The new total, counting those already done.")],
    patience: Annotated[int | None, Option(help="By default the first run's.")] = None,
    detach: options.Detach = False,
) -> Report:
    """Train on from a succeeded run, as a new run."""
    return following.start(
        client, lambda: client.runs.extend(run, epochs, patience=patience), detach
    )
