from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from kgmodels_cli.remote import describing, graphs, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import table

if TYPE_CHECKING:
    from kgmodels_client import Client, Dataset
    from kgmodels_client.schemas import Preview

group = typer.Typer(help="List, upload, update and look into graphs.")

Seed = Annotated[
    int, Option(help="Fixes which triples are held out.", rich_help_panel=options.FILES)
]
Entity = Annotated[list[str] | None, options.repeated("--remove-entity", "With its triples.")]
Relation = Annotated[list[str] | None, options.repeated("--remove-relation", "With its triples.")]
Previewing = Annotated[bool, options.flag("--preview", "Only show how it would be read.")]


@listing(group)
def list_datasets(
    client: "Client", created_by: options.CreatedBy = None, limit: options.Limit = 50
) -> Report:
    """List every version of every dataset, newest first."""
    datasets = client.datasets.list(limit, created_by=created_by)
    rows = (
        {"id": found.id, "dataset": found.reference, "entities": found.entities}
        | {"relations": found.relations, **dict(found.triples), "created": found.created_at}
        | {"by": found.created_by}
        for found in datasets
    )
    return Report(datasets, table(rows, "There are none yet. `kgmodels datasets upload` adds one."))


@group.command()
@remote
def upload(
    client: "Client",
    path: Annotated[Path, Argument(help="A file, folder or archive. One file is split for you.")],
    *,
    reading: graphs.Reading,
    seed: Seed = 0,
    replace: options.Replace = False,
    preview: Previewing = False,
) -> Report:
    """Store a graph. If its name is in use for a similar graph, it becomes the next version."""
    given = reading.given()
    name = given.pop("name", None)
    if preview:
        found = client.datasets.preview(path, seed=seed, **given)
        return Report(found, _previewed(found))
    return _stored(graphs.upload(client, path, name, seed=seed, replace=replace, **given))


@group.command()
@remote
def update(
    client: "Client",
    dataset: options.Dataset,
    add: Annotated[Path | None, Option(help="A file of triples to add.")] = None,
    remove: Annotated[Path | None, Option(help="A file of triples to remove.")] = None,
    remove_entity: Entity = None,
    remove_relation: Relation = None,
    entities: options.Entities = None,
    columns: options.Columns = None,
    weight_column: graphs.Column = None,
    date_column: graphs.Column = None,
    seed: Seed = 0,
    preview: Previewing = False,
) -> Report:
    """Make the next version. Triples that stay keep their split, so runs can start warm."""
    changes: dict[str, Any] = {"add": add, "remove": remove, "entities": entities, "seed": seed}
    changes |= {"remove_entities": remove_entity or (), "remove_relations": remove_relation or ()}
    changes |= {"columns": columns, "weight_column": weight_column, "date_column": date_column}
    if preview:
        found = client.datasets.preview_update(dataset, **changes)
        return Report(found, _previewed(found))
    return _stored(client.datasets.update(dataset, **changes))


@group.command()
@remote
def benchmark(
    client: "Client",
    name: Annotated[str | None, Argument(help="Without it, list them.")] = None,
    replace: options.Replace = False,
) -> Report:
    """Have the service download a public benchmark."""
    if name:
        return _stored(client.datasets.add_benchmark(name, replace=replace))
    benchmarks = client.datasets.benchmarks()
    return Report(benchmarks, table(map(dict, benchmarks)))


@group.command()
@remote
def show(client: "Client", dataset: options.Dataset) -> Report:
    """A dataset's size, how it was read, and its relations."""
    found = client.datasets.get(dataset)
    statistics = client.datasets.statistics(found)
    rows = ({"relation": r.label, "kind": r.kind, **dict(r.triples)} for r in statistics.relations)
    lines = [*describing.graph(found.reference, found), "", *table(rows)]
    return Report(dict(found) | {"statistics": statistics}, lines)


@group.command()
@remote
def audit(client: "Client", dataset: options.Dataset) -> Report:
    """How much of test a model could copy from train."""
    found = client.datasets.audit(dataset)
    lines = [
        f"Train gives away {found.given_away_share:.0%} of test, and lacks an entity of "
        f"{found.unseen.valid:,} valid and {found.unseen.test:,} test triples.",
        *([f"Warning: {found.warning}"] if found.warning else []),
        *table(map(dict, found.echoes)),
    ]
    return Report(found, lines)


@group.command()
@remote
def names(
    client: "Client",
    dataset: options.Dataset,
    search: Annotated[str, Argument(help="Part of an id or a label.")] = "",
    relations: Annotated[bool, options.flag("--relations", "Not entities.")] = False,
    limit: options.Limit = 20,
) -> Report:
    """Find entities or relations by name."""
    found = client.datasets.names(
        dataset, search, kind="relation" if relations else "entity", limit=limit
    )
    # Attributes would make the table too wide to read. `--json` has them.
    rows = ({key: value for key, value in name if key != "attributes"} for name in found)
    return Report(found, table(rows, "Nothing matches."))


@group.command()
@remote
def delete(
    client: "Client", dataset: options.Dataset, with_runs: options.WithRuns = False
) -> Report:
    """Delete one version."""
    found = client.datasets.get(dataset)
    # By the user's words, so that the service refuses a bare name that has several versions.
    client.datasets.delete(dataset, with_runs=with_runs)
    return Report(found, [f"{found.reference} is deleted."])


def _stored(dataset: "Dataset") -> Report:
    return Report(dataset, describing.graph(dataset.reference, dataset))


def _previewed(preview: "Preview") -> Iterator[str]:
    for file in preview.files:
        yield f"{file.name}, as {file.split}: {file.format}, {file.rows:,} rows."
        yield from table({"head": h, "relation": r, "tail": t} for h, r, t in file.first_rows)
        yield ""
    yield from describing.graph("Not stored", preview)
