"""Commands on what a service offers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgmodels.errors import ConfigError
from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.terminal import cell, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.schemas import Model

app = typer.Typer()


@app.command()
@remote
def models(
    client: "Client",
    name: Annotated[str | None, typer.Argument(help="Show this model's settings.")] = None,
    dataset: Annotated[
        str | None, typer.Option("--dataset", "-d", help="With the values it would get here.")
    ] = None,
    recipe: options.Recipe = None,
) -> Report:
    """List the models, or one model's recipes and settings."""
    if recipe and not (name and dataset):
        raise ConfigError(
            "A recipe's values depend on the model and the graph. Give both, as in "
            "`kgmodels models transe --dataset NAME --recipe paper`."
        )
    offered = {model.name: model for model in client.models()}
    if name is None:
        rows = (
            {"model": model.name, "recipes": [r.name for r in model.recipes]}
            | {"summary": "The default. " * model.default + model.summary}
            for model in offered.values()
        )
        return Report(list(offered.values()), table(rows))
    if name not in offered:
        raise ConfigError(f"There is no model {name!r}. Choose from: {', '.join(offered)}.")
    values = client.recipe(dataset, name, recipe or "default") if dataset else {}
    data = dict(offered[name]) | ({"config": values} if dataset else {})
    return Report(data, _described(offered[name], values))


@app.command()
@remote
def workers(client: "Client") -> Report:
    """List the workers, and what each is doing."""
    found = client.workers()
    rows = (
        {"worker": worker.name, "device": worker.device, "alive": worker.alive}
        | {"run": worker.run_id, "discovery": worker.discovery_id}
        | {"refit of run": worker.refit_run_id, "seen": worker.seen_at, "note": worker.device_note}
        for worker in found
    )
    return Report(found, table(rows, "There are no workers. `kgmodels worker` starts one."))


def _described(model: "Model", values: dict[str, Any]) -> Iterator[str]:
    yield f"{model.title}: {model.summary}"
    yield from (f"  Recipe {recipe.name}: {recipe.description}" for recipe in model.recipes)
    yield ""
    yield from table(
        {"setting": name, "value": cell(values.get(name))}
        | {"meaning": " ".join(schema.get("description", "").split())}
        for name, schema in model.config_schema["properties"].items()
    )
