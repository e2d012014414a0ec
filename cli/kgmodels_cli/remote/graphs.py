"""From what a user names, be it files, a dataset or a public benchmark, to a stored dataset."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from kgmodels.errors import KgmodelsError
from kgmodels_cli.remote import describing, options
from kgmodels_cli.remote.configuration import ASSIGNMENT
from kgmodels_cli.remote.options import FILES
from kgmodels_cli.terminal import say

if TYPE_CHECKING:
    from kgmodels_client import Client, Dataset

Size = Annotated[
    float | None,
    Option(help="To draw: a share below 1, a count, or 0 for none.", rich_help_panel=FILES),
]
Column = Annotated[
    str | None, Option(help="Its name or position, if it is not recognised.", rich_help_panel=FILES)
]


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options that go with a graph's file or folder."""

    name: Annotated[
        str | None, Option(help="The dataset's name. By default the file's.", rich_help_panel=FILES)
    ] = None
    valid: Annotated[Path | None, Option(help="Validation triples.", rich_help_panel=FILES)] = None
    test: Annotated[Path | None, Option(help="Test triples.", rich_help_panel=FILES)] = None
    inference: Annotated[
        Path | None, Option(help="The graph that test is predicted from.", rich_help_panel=FILES)
    ] = None
    valid_negatives: Annotated[
        Path | None, Option(help="False triples for validation.", rich_help_panel=FILES)
    ] = None
    test_negatives: Annotated[
        Path | None, Option(help="False triples for test.", rich_help_panel=FILES)
    ] = None
    entities: options.Entities = None
    columns: options.Columns = None
    undirected: Annotated[
        bool, Option("--undirected", help="Edges hold in both directions.", rich_help_panel=FILES)
    ] = False
    weight_column: Column = None
    date_column: Column = None
    min_weight: Annotated[
        float | None, Option(help="Leave out facts of lower weight.", rich_help_panel=FILES)
    ] = None
    hold_out: Annotated[
        list[str] | None,
        options.repeated("--hold-out", "Draw valid and test from this relation only.", FILES),
    ] = None
    valid_size: Size = None
    test_size: Size = None
    split_by: Annotated[
        Literal["random", "time"] | None,
        Option(help="With time, hold out the latest facts.", rich_help_panel=FILES),
    ] = None

    def given(self) -> dict[str, Any]:
        chosen = ((option, value) for option, value in vars(self).items() if value is not False)
        return {option: value for option, value in chosen if value or value == 0}


def split_source(words: list[str] | None) -> tuple[str | None, list[str]]:
    """The one word that names a graph, if any, and the key=value words."""
    sources = [w for w in words or () if not ASSIGNMENT.fullmatch(w) or os.path.lexists(w)]
    if len(sources) > 1:
        raise KgmodelsError(
            f"Give one graph, not {' and '.join(map(repr, sources[:2]))}. Settings are written "
            "key=value, with no spaces; further splits go after --valid and --test."
        )
    return next(iter(sources), None), [word for word in words or () if word not in sources]


def dataset_for(
    client: "Client", source: str | None, replace: bool, **reading: Any
) -> "Dataset | str":
    """`reading` holds those options of `Reading` that were given."""
    if source is None:
        raise KgmodelsError("Name a dataset, or a graph's file or folder.")
    on_disk = os.path.lexists(source)
    stored = None if "/" in source or not source.strip(".") else _stored(client, source)
    if on_disk and stored and not reading:
        raise KgmodelsError(
            f"{source} is both a dataset and a path here. "
            f"Write {stored.reference} for the dataset, or ./{source} for the files."
        )
    if on_disk:
        dataset = upload(client, Path(source), replace=replace, **reading)
    elif stored and reading:
        option = "--" + next(iter(reading)).replace("_", "-")
        raise KgmodelsError(f"{option} goes with files, and {source} is a stored dataset.")
    elif stored:
        return source  # A bare name takes its pending changes along, and a version does not.
    elif not reading and source in [benchmark.name for benchmark in client.datasets.benchmarks()]:
        say(f"The service is downloading the public benchmark {source}.")
        dataset = client.datasets.add_benchmark(source)
    else:
        names = ", ".join(dataset_names(client, 100))
        known = f" The datasets are: {names}." if names else ""
        raise KgmodelsError(f"There is no file, folder or dataset {source!r}.{known}")
    for line in describing.graph(dataset.reference, dataset):
        say(line)
    return dataset


def upload(client: "Client", path: Path, name: str | None = None, **reading: Any) -> "Dataset":
    return client.datasets.upload(name or _name_of(path), path, **reading)


def dataset_names(client: "Client", limit: int | None = None) -> list[str]:
    return sorted({version.name for version in client.datasets.list(limit)})


def _stored(client: "Client", name: str) -> "Dataset | None":
    from kgmodels_client import ServiceError

    try:
        return client.datasets.get(name)
    except ServiceError as error:
        if error.status != 404:
            raise
        return None


def _name_of(path: Path) -> str:
    """A file's name without its endings. Files called train take their folder's."""
    # Unlike `resolve`, this keeps the name that the user gave a link.
    path = Path(os.path.abspath(path))  # noqa: PTH100
    if path.is_dir():
        return path.name
    stem = Path(path.name.removesuffix(".gz")).stem
    return path.parent.name if stem.lower() in ("train", "train2id") else stem
