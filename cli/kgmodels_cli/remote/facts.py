"""Commands for live facts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import graphs, options
from kgmodels_cli.remote.command import Report, listing, remote
from kgmodels_cli.terminal import count, table

if TYPE_CHECKING:
    from kgmodels_client import Client
    from kgmodels_client.rows import Rows
    from kgmodels_client.schemas import Drift, FactsChanged

group = typer.Typer(help="Add and remove facts, which the champion answers from at once.")

Named = Annotated[
    list[str],
    Argument(metavar="HEAD RELATION TAIL | FILE", help="One fact, or a file of triples."),
]
Dataset = Annotated[
    str | None, Option("--dataset", "-d", help="Its name, if the service has several.")
]


@listing(group)
def list_changes(
    client: "Client",
    dataset: Dataset = None,
    created_by: options.CreatedBy = None,
    limit: options.Limit = 50,
) -> Report:
    """List the changes that no version holds yet, latest first."""
    changes = client.facts.pending(dataset or only_dataset(client), limit, created_by=created_by)
    rows = (
        {name: getattr(change, name) for name in ("id", "action", "head", "relation", "tail")}
        | {"review": change.review, "by": change.created_by, "at": change.created_at}
        for change in changes
    )
    return Report(changes, table(rows, "No change is pending."))


@group.command()
@remote
def add(
    client: "Client", named: Named, dataset: Dataset = None, columns: options.Columns = None
) -> Report:
    """Add facts. A name that the graph lacks is something new."""
    done = client.facts.add(dataset or only_dataset(client), facts_of(named, columns))
    return Report(done, _changed(done, f"Added {count(done.added, 'fact')}", "there already"))


@group.command()
@remote
def remove(
    client: "Client", named: Named, dataset: Dataset = None, columns: options.Columns = None
) -> Report:
    """Remove facts. An entity goes with its last one."""
    done = client.facts.remove(dataset or only_dataset(client), facts_of(named, columns))
    return Report(done, _changed(done, f"Removed {count(done.removed, 'fact')}", "not found"))


@group.command()
@remote
def discard(
    client: "Client",
    changes: Annotated[list[int] | None, Argument(help="Their ids.")] = None,
    everything: Annotated[bool, options.flag("--all", "All that no review made.")] = False,
    dataset: Dataset = None,
) -> Report:
    """Take back pending changes."""
    if bool(changes) == everything:
        raise KgmodelsError("Give either the ids that `kgmodels facts` lists, or --all.")
    number = client.facts.discard(dataset or only_dataset(client), changes or None)
    return Report({"discarded": number}, [f"Discarded {count(number, 'change')}."])


@group.command()
@remote
def drift(client: "Client", dataset: Dataset = None) -> Report:
    """How much has changed since the champion was trained, and how well it predicted that."""
    found = client.facts.drift(dataset or only_dataset(client))
    return Report(found, _drifted(found))


def only_dataset(client: "Client") -> str:
    names = graphs.dataset_names(client)
    if len(names) != 1:
        advice = f"Choose with --dataset: {_some(names)}." if names else "Upload one first."
        raise KgmodelsError(f"The service has {count(len(names), 'dataset')}. {advice}")
    return names[0]


def facts_of(named: list[str], columns: str | None) -> "Rows":
    if len(named) == 3:
        return [named]
    if len(named) != 1:
        raise KgmodelsError("Give a head, a relation and a tail, or else one file.")
    from kgmodels_cli.remote.query_files import read_triples

    return read_triples(Path(named[0]), columns)


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + ", …" * (len(names) > 10)


def _changed(done: "FactsChanged", did: str, otherwise: str) -> Iterator[str]:
    passed_over = f", with {done.unchanged:,} {otherwise}" if done.unchanged else ""
    yield f"{did}{passed_over}. {done.dataset} has {count(done.pending, 'pending change')}."
    for kind, names in (("entities", done.new_entities), ("relations", done.new_relations)):
        if names:
            yield f"New {kind}: {_some(names)}."


def _drifted(found: "Drift") -> Iterator[str]:
    yield f"{found.dataset}@{found.version} has {count(found.pending_changes, 'pending change')}."
    if not (since := found.since_training):
        return
    yield (
        f"Since run {since.run} was trained on the {since.facts:,} facts of version "
        f"{since.dataset_version}: {since.added:,} added and {since.removed:,} removed, "
        f"or {(since.added + since.removed) / since.facts:.1%}."
    )
    measured = {count(since.ranked, "added fact"): since.figures, "its test split": since.test}
    if since.figures:
        yield from table({"ranked on": on, **dict(f)} for on, f in measured.items() if f)
    if since.unforeseeable:
        yield f"Not ranked: {count(since.unforeseeable, 'fact')} with a name that it never saw."
    if since.reviewed:
        yield f"Not ranked: {count(since.reviewed, 'fact')} accepted in review."
