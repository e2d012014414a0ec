"""Commands that bring in a model which was trained elsewhere."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import following, options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.configuration import read_request

if TYPE_CHECKING:
    from kgmodels_client import Client

app = typer.Typer()

VECTORS = "A TSV, CSV or Parquet file with a row for each id, then its numbers."


@app.command()
@remote
def publish(
    client: "Client",
    folder: Annotated[Path, Argument(help="As `model.save` or `export model` writes, or a zip.")],
    dataset: options.Dataset,
    tags: options.Tags = None,
    notes: options.Notes = None,
    detach: options.Detach = False,
) -> Report:
    """Store a model that was trained on this dataset's train split, and have it evaluated."""
    return following.start(
        client,
        lambda: client.runs.publish(folder, dataset, tags=tags or (), notes=notes, wait=False),
        detach,
    )


@app.command()
@remote
def import_vectors(
    client: "Client",
    dataset: options.Dataset,
    model: Annotated[str, Option("--model", "-m", help="The score, such as transe or complex.")],
    entities: Annotated[Path, Option(help=VECTORS)],
    relations: Annotated[Path, Option(help="Likewise.")],
    inverse_relations: Annotated[Path | None, Option(help="Those that ask for heads.")] = None,
    words: Annotated[
        list[str] | None, Argument(metavar="KEY=VALUE", help="The score's settings, as norm=1.")
    ] = None,
    tags: options.Tags = None,
    notes: options.Notes = None,
    detach: options.Detach = False,
) -> Report:
    """Publish another toolkit's vectors, which were trained on this dataset's train split.

    Complex vectors have all real parts first, and then all imaginary parts.
    """
    if not find_spec("torch"):
        raise KgmodelsError("Only the client is installed here. This needs the whole of kgmodels.")
    from kgmodels.importing import vectors

    version, settings = client.datasets.get(dataset), read_request(None, words or (), ())["config"]
    files = entities, relations, inverse_relations
    imported = vectors.import_vectors(client.datasets.graph(version), model, *files, **settings)
    return following.start(
        client,
        lambda: client.runs.publish(imported, version, tags=tags or (), notes=notes, wait=False),
        detach,
    )
