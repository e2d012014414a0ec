from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from kgmodels_cli.remote import options
from kgmodels_cli.remote.command import Report, remote
from kgmodels_cli.remote.output_files import refuse_existing, written

if TYPE_CHECKING:
    from kgmodels_client import Client

group = typer.Typer(help="Save a run's model or vectors, or a dataset.", no_args_is_help=True)


@group.command()
@remote
def model(
    client: "Client", run: options.Run, folder: Annotated[Path, Argument(help="A new folder.")]
) -> Report:
    """Save a model as a folder that `kgmodels.load_model` opens with no service."""
    return written(client.export.model(run, folder))


@group.command()
@remote
def embeddings(
    client: "Client",
    run: options.Run,
    file: Annotated[Path, Argument(help="Ends in .parquet or .tsv.")],
    of: Annotated[Literal["entities", "relations", "inverse_relations"], Option()] = "entities",
    force: options.Force = False,
) -> Report:
    """Save vectors, with their ids and labels."""
    refuse_existing(file, force)
    return written(client.export.embeddings(run, file, of))


@group.command()
@remote
def dataset(
    client: "Client",
    dataset: options.Dataset,
    file: Annotated[Path, Argument(help="Ends in .csv, .tsv or .parquet.")],
    of: Annotated[Literal["triples", "entities"], Option()] = "triples",
    force: options.Force = False,
) -> Report:
    """Save triples with their weights and dates, or entities with their types and attributes."""
    refuse_existing(file, force)
    return written(client.export.dataset(dataset, file, of))
