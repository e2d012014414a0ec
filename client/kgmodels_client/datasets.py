from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from kgmodels_client.connection import R, Resource
from kgmodels_client.encoding import given
from kgmodels_client.publishing import download_graph
from kgmodels_client.records import Dataset
from kgmodels_client.references import DatasetRef, Names, address, several
from kgmodels_client.schemas import (
    Audit,
    EntityType,
    Matches,
    Name,
    NamedBenchmark,
    Preview,
    Statistics,
)
from kgmodels_client.sources import Columns, Source, columns_field, parts, unsent

if TYPE_CHECKING:
    from kgmodels.graph import Graph


class Reading(TypedDict, total=False):
    """How a new graph is read and split: as in `kgmodels.load_graph`."""

    entities: "Source | None"
    inference: "Source | None"
    valid_negatives: "Source | None"
    test_negatives: "Source | None"
    columns: Columns | None
    undirected: bool
    weight_column: str | int | None
    date_column: str | int | None
    min_weight: float | None
    hold_out: Names
    valid_size: float | None
    test_size: float | None
    split_by: Literal["random", "time"]
    seed: int


class Update(TypedDict, total=False):
    """What the next version changes: as in `kgmodels.update_graph`."""

    add: "Source | None"
    remove: "Source | None"
    entities: "Source | None"
    remove_entities: Names
    remove_relations: Names
    columns: Columns | None
    weight_column: str | int | None
    date_column: str | int | None
    seed: int


FILES = {"train", "valid", "test", "inference", "valid_negatives", "test_negatives"}
FILES |= {"entities", "add", "remove"}
LISTS = {"hold_out", "remove_entities", "remove_relations"}


class Datasets(Resource):
    """`client.datasets`: graphs and their versions."""

    def upload(
        self,
        name: str,
        train: Source,
        valid: "Source | None" = None,
        test: "Source | None" = None,
        *,
        replace: bool = False,
        **reading: Unpack[Reading],
    ) -> Dataset:
        """Store a graph as the next version of `name`, unless its newest is this graph already.

        `train` alone is split by `seed`, with valid and test drawn from the relations in
        `hold_out`, if any. A size is a share below 1, a count, or 0 for none. The negatives are
        triples known to be false. `columns` names the head, relation and tail columns. A graph
        that shares few entities with the newest version is refused, unless it is to `replace` that.
        """
        fields: dict[str, Any] = {"name": name, "train": train, "valid": valid, "test": test}
        fields |= {"reuse": True, "replace": replace, **_checked(reading, Reading)}
        return self._post(Dataset, "/api/datasets", fields)

    def preview(
        self,
        train: Source,
        valid: "Source | None" = None,
        test: "Source | None" = None,
        **reading: Unpack[Reading],
    ) -> Preview:
        """How `upload` would read these. Nothing is stored."""
        fields = {"train": train, "valid": valid, "test": test, **_checked(reading, Reading)}
        return self._preview("/api/datasets/preview", fields)

    def update(self, dataset: DatasetRef, **update: Unpack[Update]) -> Dataset:
        """Make the next version. Triples that stay keep their split, so runs can start warm."""
        path = address("/api/datasets/{}/versions", dataset)
        return self._post(Dataset, path, _checked(update, Update))

    def preview_update(self, dataset: DatasetRef, **update: Unpack[Update]) -> Preview:
        """What `update` would make of these. Nothing is stored."""
        path = address("/api/datasets/{}/versions/preview", dataset)
        return self._preview(path, _checked(update, Update))

    def benchmarks(self) -> list[NamedBenchmark]:
        return self._connection.items(NamedBenchmark, "/api/benchmarks")

    def add_benchmark(self, name: str, *, replace: bool = False) -> Dataset:
        """Have the service download a public benchmark, unless it holds that one already."""
        path = address("/api/benchmarks/{}", name)
        return self._connection.send(Dataset, "POST", path, data={"replace": replace}, timeout=None)

    def get(self, dataset: DatasetRef) -> Dataset:
        return self._connection.get(Dataset, address("/api/datasets/{}", dataset))

    def graph(self, dataset: DatasetRef) -> "Graph":
        """The library's graph with this version's very splits, to train on elsewhere."""
        return download_graph(self._connection, address("/api/datasets/{}/graph", dataset))

    def audit(self, dataset: DatasetRef) -> Audit:
        """What the splits share, what train lacks, and what it gives away of test."""
        return self._connection.get(Audit, address("/api/datasets/{}/audit", dataset))

    def statistics(self, dataset: DatasetRef) -> Statistics:
        return self._connection.get(Statistics, address("/api/datasets/{}/statistics", dataset))

    def names(
        self,
        dataset: DatasetRef,
        search: str = "",
        *,
        kind: Literal["entity", "relation"] = "entity",
        limit: int = 20,
    ) -> list[Name]:
        """The entities or relations whose id or label holds `search`, best match first."""
        path = address("/api/datasets/{}/names", dataset)
        return self._connection.get(Matches, path, search=search, kind=kind, limit=limit).items

    def types(self, dataset: DatasetRef) -> list[EntityType]:
        """The entities' types, commonest first."""
        return self._connection.items(EntityType, address("/api/datasets/{}/types", dataset))

    def delete(self, dataset: DatasetRef, *, with_runs: bool = False) -> None:
        path = address("/api/datasets/{}", dataset)
        self._connection.json("DELETE", path, params={"with_runs": with_runs})

    def list(self, limit: int | None = None, *, created_by: str | None = None) -> list[Dataset]:
        """Every version of every dataset, newest first."""
        return self._connection.items(Dataset, "/api/datasets", limit, created_by=created_by)

    def _preview(self, path: str, fields: Mapping[str, Any]) -> Preview:
        preview = self._post(Preview, path, fields)
        notes = [*unsent(fields.get(role) for role in sorted(FILES)), *preview.notes]
        return preview.model_copy(update={"notes": notes})

    def _post(self, kind: type[R], path: str, fields: Mapping[str, Any]) -> R:
        form = {
            name: several(value) if name in LISTS else value
            for name, value in fields.items()
            if name not in FILES
        }
        form = given({"seed": 0, **form, "columns": columns_field(fields.get("columns"))})
        with parts({role: fields[role] for role in fields if role in FILES}) as files:
            # Reading a large graph may take any time.
            return self._connection.send(kind, "POST", path, data=form, files=files, timeout=None)


def _checked(options: Mapping[str, Any], kind: type) -> Mapping[str, Any]:
    if unknown := sorted(options.keys() - kind.__annotations__.keys()):
        raise TypeError(
            f"There is no option {unknown[0]!r}, only {', '.join(kind.__annotations__)}."
        )
    return options
